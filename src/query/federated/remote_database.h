#pragma once

#include <functional>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "iceberg/predicate.h"
#include "query/federated/definition.h"
#include "query/federated/servers.h"

namespace tarn::query::federated {

struct RemoteColumn {
  std::string name;
  std::string remote_type;  ///< As the other database spells it.
  iceberg::Type type;       ///< The one that holds its values, unless the user names another.
  /// It holds numbers that no type of ours is sure to fit, so `type` is string.
  bool unbounded_number = false;
};

/// A NULL list is a null Literal. An infinite date or timestamp is plus or minus its integer's greatest
/// value.
using RemoteValue = std::variant<iceberg::Literal, std::vector<iceberg::Literal>>;

struct RemoteScan {
  const Definition& table;
  std::vector<int> column_ids;
  /// Rows that fail it may be left out, but need not be.
  iceberg::Predicate filter;
};

/// One read-only session with another database. Not thread-safe. Destroying it stops the work there.
class RemoteDatabase {
 public:
  virtual ~RemoteDatabase() = default;

  virtual std::string default_schema() const = 0;
  virtual std::vector<std::string> ListSchemas() = 0;
  /// Tables and views. `with_parts` adds those that are only a part of another, such as a partition.
  virtual std::vector<std::string> ListTables(const std::string& schema, bool with_parts) = 0;
  /// The columns that we may read. Names must be exact. Throws kUnsupported if just this table is broken.
  virtual std::vector<RemoteColumn> Describe(const RemoteName& table) = 0;
  /// Whether the column's values can be given as `type`. A single value may still fail to fit.
  virtual bool Converts(const RemoteColumn& column, const iceberg::Type& type) const = 0;

  /// At most once. Throws if a needed column is gone, or no longer converts. `scan.table` must outlive this.
  virtual void Start(const RemoteScan& scan) = 0;
  /// Gives a value for each of the scan's columns, or false after the last row. Holds one row at a time.
  virtual bool Next(std::vector<RemoteValue>& row) = 0;
};

/// Asked often while waiting. True makes the call throw kCancelled.
using Interrupted = std::function<bool()>;

/// Throws kNotFound unless tarn.yml names the server.
std::unique_ptr<RemoteDatabase> Connect(const FederatedServers& servers, const std::string& name,
                                        const Interrupted& interrupted);

/// Where each of the scan's columns is among `columns` now, by id. Throws, telling
/// how to catch up, if the table has changed so that one cannot be read.
std::map<int, std::size_t> MatchColumns(const RemoteDatabase& database, const RemoteScan& scan,
                                        const std::vector<RemoteColumn>& columns);

/// For a value that its column's type cannot hold. `found` says what kind of value it is, never which.
Error Misfit(const Definition& table, const iceberg::Field& column, std::string_view found);

}  // namespace tarn::query::federated
