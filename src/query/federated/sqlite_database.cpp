#include "query/federated/sqlite_database.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "base/sql_text.h"
#include "query/federated/remote_filter.h"
#include "query/federated/sqlite_types.h"

namespace tarn::query::federated {
namespace {

using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

constexpr int kStepsBetweenChecks = 10'000;
constexpr int kLockPollsPerSecond = 50;

constexpr const char* kTables = R"(
SELECT name FROM pragma_table_list
WHERE schema = 'main' AND (?1 OR type <> 'shadow') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY 1)";

// The hidden ones are a virtual table's arguments; generated columns have other numbers.
constexpr const char* kColumns =
    "SELECT name, type FROM pragma_table_xinfo(?1, 'main') WHERE hidden <> 1 ORDER BY cid";

constexpr const char* kIsPlainTable =
    "SELECT 1 FROM pragma_table_list(?1) WHERE schema = 'main' AND type = 'table'";

/// Without the prefix, SQLite takes an unknown name in double quotes for a string.
std::string ColumnSql(const iceberg::Field& column) { return "t." + SqlIdentifier(column.name); }

/// Whether a column of this affinity stores the values that we read as `type` in just one way.
bool StoresAs(Affinity affinity, iceberg::TypeId type) {
  using enum iceberg::TypeId;
  return (affinity == Affinity::kInteger && (type == kInt || type == kLong)) ||
         (affinity == Affinity::kReal && type == kDouble) || (affinity == Affinity::kText && type == kString);
}

class SqliteFilter final : public FilterDialect {
 public:
  SqliteFilter(const iceberg::Schema& schema, std::set<int> comparable)
      : schema_(schema), comparable_(std::move(comparable)) {}

  std::vector<iceberg::Literal> TakeParameters() { return std::move(parameters_); }

  bool Agrees(const iceberg::Predicate& test) const override {
    // A file may hold its text as UTF-16, which sorts otherwise. NaN is bound as NULL.
    const auto odd = [](const iceberg::Literal& value) {
      const auto* text = std::get_if<std::string>(&value);
      return iceberg::IsNan(value) || (text != nullptr && text->find('\0') != std::string::npos);
    };
    const bool text = schema_.fields.at(test.field_id).type.id == iceberg::TypeId::kString;
    return comparable_.contains(test.field_id) && (!text || IsEquality(test)) &&
           std::ranges::none_of(test.values, odd);
  }

  // The column's own collation may be one that only its application has.
  std::string Operand(const iceberg::Predicate& test) const override {
    return ColumnSql(schema_.fields.at(test.field_id)) + " COLLATE BINARY";
  }

  std::string Bind(int /*column_id*/, const iceberg::Literal& value) override {
    parameters_.push_back(value);
    return fmt::format("?{}", parameters_.size());
  }

 private:
  const iceberg::Schema& schema_;
  std::set<int> comparable_;
  std::vector<iceberg::Literal> parameters_;
};

class SqliteDatabase final : public RemoteDatabase {
 public:
  SqliteDatabase(std::string name, const FederatedServer& server, Interrupted interrupted)
      : name_(std::move(name)), server_(server), interrupted_(std::move(interrupted)) {
    if (std::error_code ignored; std::filesystem::equivalent(server.file, server.catalog_file, ignored)) {
      throw Error(ErrorCode::kPermissionDenied,
                  fmt::format("server {} is this lake's own catalog, which SQL may not read", name_),
                  Hint{"information_schema describes the lake"});
    }
    // SQLite would wait for ever on a pipe.
    if (std::error_code ignored; !std::filesystem::is_regular_file(server.file, ignored)) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("cannot read server {}: there is no file '{}'", name_, server.file.string()),
                  Hint{fmt::format(
                      "federation.{}.path in tarn.yml is absolute, or starts in the lake's folder", name_)});
    }
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(server.file.c_str(), &opened, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
    handle_.reset(opened);
    Check(status);
    sqlite3_busy_handler(opened, WaitForLock, this);
    sqlite3_progress_handler(opened, kStepsBetweenChecks, Stops, this);
    // One transaction keeps the columns as they were described.
    Check(sqlite3_exec(opened, "PRAGMA trusted_schema = OFF; BEGIN", nullptr, nullptr, nullptr));
  }

  std::string default_schema() const override { return "main"; }
  std::vector<std::string> ListSchemas() override { return {default_schema()}; }

  std::vector<std::string> ListTables(const std::string& /*schema*/, bool with_parts) override {
    std::vector<std::string> names;
    for (const Statement rows = Prepare(kTables, {std::int64_t{with_parts ? 1 : 0}}); Step(rows);)
      names.push_back(TextAt(rows, 0));
    return names;
  }

  std::vector<RemoteColumn> Describe(const RemoteName& table) override {
    std::vector<RemoteColumn> columns;
    const Statement rows = Prepare(kColumns, {table.table});
    int status = SQLITE_OK;
    while ((status = sqlite3_step(rows.get())) == SQLITE_ROW)
      columns.push_back({TextAt(rows, 0), TextAt(rows, 1), SqliteTypeOf(TextAt(rows, 1))});
    // Such as a view of a dropped table, or a virtual table whose module only its application has.
    if (status == SQLITE_ERROR) {
      throw Error(ErrorCode::kUnsupported, fmt::format("cannot read {} on server {}: {}", table.ToString(),
                                                       name_, sqlite3_errmsg(handle_.get())));
    }
    Check(status);
    return columns;
  }

  bool Converts(const RemoteColumn& /*column*/, const iceberg::Type& type) const override {
    return SqliteConverts(type);
  }

  void Start(const RemoteScan& scan) override {
    table_ = &scan.table;
    column_ids_ = scan.column_ids;
    const std::vector<RemoteColumn> columns = Describe(table_->remote);
    // What a view or a virtual table declares says little about what it gives.
    const bool plain = Step(Prepare(kIsPlainTable, {table_->remote.table}));
    std::set<int> comparable;
    for (const auto& [id, position] : MatchColumns(*this, scan, columns)) {
      if (plain && StoresAs(AffinityOf(columns[position].remote_type), table_->schema.fields[id].type.id))
        comparable.insert(id);
    }
    std::vector<std::string> fetched;
    fetched.reserve(column_ids_.size());
    for (const int id : column_ids_) fetched.push_back(ColumnSql(table_->schema.fields[id]));
    if (fetched.empty()) fetched.emplace_back("NULL");
    SqliteFilter filter(table_->schema, std::move(comparable));
    const std::string where = WhereClause(scan.filter, filter);
    rows_ = Prepare(fmt::format("SELECT {} FROM main.{} t{}", fmt::join(fetched, ", "),
                                SqlIdentifier(table_->remote.table), where),
                    filter.TakeParameters());
  }

  bool Next(std::vector<RemoteValue>& row) override {
    if (!Step(rows_)) return false;
    row.resize(column_ids_.size());
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] =
          ReadSqliteValue(rows_.get(), static_cast<int>(i), *table_, table_->schema.fields[column_ids_[i]]);
    return true;
  }

 private:
  static int Stops(void* self) { return static_cast<SqliteDatabase*>(self)->interrupted_() ? 1 : 0; }

  static int WaitForLock(void* self, int polls) {
    if (Stops(self) != 0 ||
        polls >= static_cast<SqliteDatabase*>(self)->server_.timeout_seconds * kLockPollsPerSecond)
      return 0;
    std::this_thread::sleep_for(std::chrono::milliseconds(1000 / kLockPollsPerSecond));
    return 1;
  }

  static std::string TextAt(const Statement& rows, int index) {
    const void* text = sqlite3_column_text(rows.get(), index);
    return text == nullptr ? "" : static_cast<const char*>(text);
  }

  void Check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    if (interrupted_()) throw Error(ErrorCode::kCancelled, "cancelled");
    throw Error(ErrorCode::kQueryFailed,
                fmt::format("cannot read server {} ('{}'): {}", name_, server_.file.string(),
                            sqlite3_errmsg(handle_.get())),
                Hint{status == SQLITE_BUSY
                         ? fmt::format("try again, or raise federation.{}.timeout in tarn.yml", name_)
                         : ""});
  }

  Statement Prepare(const std::string& sql, const std::vector<iceberg::Literal>& parameters) const {
    sqlite3_stmt* prepared = nullptr;
    Check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr));
    Statement statement(prepared, sqlite3_finalize);
    int index = 0;
    for (const iceberg::Literal& value : parameters) {
      if (const auto* text = std::get_if<std::string>(&value)) {
        Check(sqlite3_bind_text64(prepared, ++index, text->data(), text->size(), SQLITE_TRANSIENT,
                                  SQLITE_UTF8));
      } else if (const auto* real = std::get_if<double>(&value)) {
        Check(sqlite3_bind_double(prepared, ++index, *real));
      } else {
        Check(sqlite3_bind_int64(prepared, ++index, std::get<std::int64_t>(value)));
      }
    }
    return statement;
  }

  bool Step(const Statement& statement) const {
    const int status = sqlite3_step(statement.get());
    Check(status);
    return status == SQLITE_ROW;
  }

  std::string name_;
  FederatedServer server_;
  Interrupted interrupted_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> handle_{nullptr, sqlite3_close_v2};
  Statement rows_{nullptr, sqlite3_finalize};
  const Definition* table_ = nullptr;
  std::vector<int> column_ids_;
};

}  // namespace

std::unique_ptr<RemoteDatabase> OpenSqlite(const std::string& name, const FederatedServer& server,
                                           const Interrupted& interrupted) {
  return std::make_unique<SqliteDatabase>(name, server, interrupted);
}

}  // namespace tarn::query::federated
