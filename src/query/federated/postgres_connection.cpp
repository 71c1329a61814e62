#include "query/federated/postgres_connection.h"

#include <fmt/format.h>
#include <poll.h>

#include <chrono>
#include <cstdlib>

namespace tarn::query::federated {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kPollMillis = 50;
constexpr auto kCancelPatience = std::chrono::seconds(2);
constexpr Oid kTextOid = 25;

// LOCAL, so that nothing stays behind on a connection that a pooler lends to someone else. The settings fix
// the text of the types that are read as strings. GMT is the zone that a server knows without any zone files.
constexpr const char* kBegin =
    "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; SET LOCAL TimeZone = 'GMT'; SET LOCAL DateStyle = 'ISO';"
    "SET LOCAL IntervalStyle = 'postgres'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = 'hex'";

/// Waits for a short while.
bool IsReady(int socket, bool for_reading) {
  pollfd wanted{.fd = socket, .events = static_cast<short>(for_reading ? POLLIN : POLLOUT)};
  return ::poll(&wanted, 1, kPollMillis) > 0;
}

bool IsPending(PostgresPollingStatusType status) {
  return status == PGRES_POLLING_READING || status == PGRES_POLLING_WRITING;
}

std::string FirstLine(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::map<std::string, std::string> ParametersOf(const std::string& name, const FederatedServer& server) {
  std::map<std::string, std::string> parameters = server.libpq;
  // The probes end the wait for a machine that has gone silent after about a minute.
  parameters.insert({{"client_encoding", "UTF8"},
                     {"fallback_application_name", "tarn"},
                     {"keepalives_idle", "30"},
                     {"keepalives_interval", "10"},
                     {"keepalives_count", "3"}});
  if (server.password_variable.empty()) return parameters;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing of ours changes the environment.
  const char* password = std::getenv(server.password_variable.c_str());
  if (password == nullptr || *password == '\0') {
    // Its name is not quoted, in case it is the password itself.
    throw Error(
        ErrorCode::kInvalidConfig,
        fmt::format("the environment variable that federation.{}.password_variable names is not set", name));
  }
  parameters["password"] = password;
  return parameters;
}

}  // namespace

PostgresConnection::PostgresConnection(std::string name, const FederatedServer& server,
                                       Interrupted interrupted)
    : name_(std::move(name)), interrupted_(std::move(interrupted)) {
  Open(server);
  // They would go to standard error as the server wrote them.
  PQsetNoticeProcessor(handle_.get(), [](void*, const char*) {}, nullptr);
  if (PQsendQuery(handle_.get(), kBegin) == 0) throw Failure(nullptr);
  while (Receive()) continue;
}

// A server notices a closed connection only when it next has something to send.
PostgresConnection::~PostgresConnection() {
  if (!running_) return;
  const std::unique_ptr<PGcancelConn, decltype(&PQcancelFinish)> cancel(PQcancelCreate(handle_.get()),
                                                                        PQcancelFinish);
  if (!cancel || PQcancelStart(cancel.get()) == 0) return;
  const auto deadline = Clock::now() + kCancelPatience;
  for (auto status = PGRES_POLLING_WRITING; IsPending(status) && Clock::now() < deadline;) {
    if (IsReady(PQcancelSocket(cancel.get()), status == PGRES_POLLING_READING))
      status = PQcancelPoll(cancel.get());
  }
}

void PostgresConnection::Open(const FederatedServer& server) {
  const std::map<std::string, std::string> parameters = ParametersOf(name_, server);
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : parameters) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  values.push_back(nullptr);
  handle_.reset(PQconnectStartParams(keys.data(), values.data(), 0));
  if (!handle_) throw std::bad_alloc();

  const auto failure = [&](const std::string& reason) {
    return Error(ErrorCode::kQueryFailed, fmt::format("cannot connect to server {}: {}", name_, reason),
                 Hint{fmt::format("check federation.{} in tarn.yml, and that the server is running", name_)});
  };
  // libpq leaves the time limit to a caller that polls.
  const auto deadline = Clock::now() + std::chrono::seconds(server.timeout_seconds);
  auto status = PQstatus(handle_.get()) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
  while (IsPending(status)) {
    ThrowIfInterrupted();
    if (Clock::now() > deadline) throw failure(fmt::format("no answer within {} s", server.timeout_seconds));
    if (IsReady(PQsocket(handle_.get()), status == PGRES_POLLING_READING))
      status = PQconnectPoll(handle_.get());
  }
  if (status != PGRES_POLLING_OK) throw failure(FirstLine(PQerrorMessage(handle_.get())));
}

bool PostgresConnection::StoresUtf8() const {
  const char* encoding = PQparameterStatus(handle_.get(), "server_encoding");
  return encoding != nullptr && std::string_view(encoding) == "UTF8";
}

std::vector<std::vector<std::string>> PostgresConnection::Ask(const std::string& sql,
                                                              const std::vector<std::string>& texts) {
  std::vector<PostgresParameter> parameters;
  parameters.reserve(texts.size());
  for (const std::string& text : texts) parameters.push_back({kTextOid, text});
  Send(sql, parameters, false);
  std::vector<std::vector<std::string>> rows;
  while (const Result result = Receive()) {
    for (int row = 0; row < PQntuples(result.get()); ++row) {
      rows.emplace_back();
      for (int column = 0; column < PQnfields(result.get()); ++column)
        rows.back().emplace_back(PQgetvalue(result.get(), row, column));
    }
  }
  return rows;
}

void PostgresConnection::Stream(const std::string& sql, const std::vector<PostgresParameter>& parameters) {
  Send(sql, parameters, true);
  if (PQsetSingleRowMode(handle_.get()) == 0) throw Failure(nullptr);
}

bool PostgresConnection::NextRow() {
  do row_ = Receive();
  while (row_ && PQntuples(row_.get()) == 0);
  return row_ != nullptr;
}

std::optional<std::string_view> PostgresConnection::Cell(std::size_t column) const {
  const int index = static_cast<int>(column);
  if (PQgetisnull(row_.get(), 0, index) != 0) return std::nullopt;
  return std::string_view(PQgetvalue(row_.get(), 0, index),
                          static_cast<std::size_t>(PQgetlength(row_.get(), 0, index)));
}

void PostgresConnection::Send(const std::string& sql, const std::vector<PostgresParameter>& parameters,
                              bool binary) {
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
  for (const PostgresParameter& parameter : parameters) {
    types.push_back(parameter.type);
    values.push_back(parameter.bytes.c_str());
    lengths.push_back(static_cast<int>(parameter.bytes.size()));
    formats.push_back(parameter.binary ? 1 : 0);
  }
  if (PQsendQueryParams(handle_.get(), sql.c_str(), static_cast<int>(types.size()), types.data(),
                        values.data(), lengths.data(), formats.data(), binary ? 1 : 0) == 0) {
    throw Failure(nullptr);
  }
  running_ = true;
}

PostgresConnection::Result PostgresConnection::Receive() {
  while (PQisBusy(handle_.get()) != 0) {
    ThrowIfInterrupted();
    IsReady(PQsocket(handle_.get()), true);
    if (PQconsumeInput(handle_.get()) == 0) throw Failure(nullptr);
  }
  Result result(PQgetResult(handle_.get()), PQclear);
  const ExecStatusType status = result ? PQresultStatus(result.get()) : PGRES_COMMAND_OK;
  running_ = status == PGRES_SINGLE_TUPLE;
  if (!running_ && status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) throw Failure(result.get());
  return result;
}

// The details that follow the server's first line may quote rows.
Error PostgresConnection::Failure(const PGresult* result) const {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (state == nullptr || message == nullptr) {
    return {ErrorCode::kQueryFailed, fmt::format("the connection to server {} failed: {}", name_,
                                                 FirstLine(PQerrorMessage(handle_.get())))};
  }
  const bool denied = std::string_view(state) == "42501";
  return {denied ? ErrorCode::kPermissionDenied : ErrorCode::kQueryFailed,
          fmt::format("server {} answered: {} (SQLSTATE {})", name_, FirstLine(message), state)};
}

void PostgresConnection::ThrowIfInterrupted() const {
  if (interrupted_()) throw Error(ErrorCode::kCancelled, "cancelled");
}

}  // namespace tarn::query::federated
