#pragma once

#include <libpq-fe.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "query/federated/remote_database.h"

namespace tarn::query::federated {

struct PostgresParameter {
  Oid type = 0;
  std::string bytes;
  bool binary = false;
};

/// One read-only transaction, in which every wait can be interrupted. Errors hold no password.
class PostgresConnection {
 public:
  PostgresConnection(std::string name, const FederatedServer& server, Interrupted interrupted);
  /// Cancels a query that is still running.
  ~PostgresConnection();
  PostgresConnection(const PostgresConnection&) = delete;
  PostgresConnection& operator=(const PostgresConnection&) = delete;

  /// Whether the server stores text as UTF-8, and so can hold any of ours and orders its bytes alike.
  bool StoresUtf8() const;

  /// A small result as text. The parameters are text too.
  std::vector<std::vector<std::string>> Ask(const std::string& sql, const std::vector<std::string>& texts);

  /// Starts a query whose rows come one at a time, in binary form.
  void Stream(const std::string& sql, const std::vector<PostgresParameter>& parameters);
  bool NextRow();
  /// Of the current row; empty for NULL.
  std::optional<std::string_view> Cell(std::size_t column) const;

 private:
  using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

  void Open(const FederatedServer& server);
  void Send(const std::string& sql, const std::vector<PostgresParameter>& parameters, bool binary);
  /// Null after the last. Throws the server's error.
  Result Receive();
  Error Failure(const PGresult* result) const;
  void ThrowIfInterrupted() const;

  std::string name_;
  Interrupted interrupted_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> handle_{nullptr, PQfinish};
  Result row_{nullptr, PQclear};
  bool running_ = false;
};

}  // namespace tarn::query::federated
