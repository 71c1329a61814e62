#include "catalog/postgres/connection.h"

#include <endian.h>
#include <fmt/format.h>
#include <libpq-fe.h>
#include <poll.h>

#include <cstdlib>
#include <vector>

#include "base/limits.h"
#include "base/sql_text.h"

namespace tarn::catalog::postgres {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Oid kByteaOid = 17;
constexpr Oid kBigintOid = 20;
constexpr int kBinary = 1;
constexpr int kOldestServer = 140000;
/// TLS may hold bytes that poll() does not see.
constexpr int kPollMillis = 50;
constexpr std::size_t kMostUnanswered = 1000;
constexpr std::size_t kMostUnansweredBytes = 4 * kMiB;

// Every query has an index, and a plan made while a table was small must stay good when it has grown.
// The server ends the session of a machine that has been silent for 30 s, and with it its locks. It does the
// same to a process that stalls in a transaction, since all writers would wait for it.
constexpr const char* kSession = R"(
  SET search_path = {}; SET enable_seqscan = off; SET jit = off;
  SET default_transaction_isolation = 'read committed';
  SET statement_timeout = 0; SET idle_session_timeout = 0; SET lock_timeout = '{}s';
  SET idle_in_transaction_session_timeout = '30s'; SET tcp_user_timeout = 30000;
  SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
  SELECT set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false))";

std::string FirstLine(std::string_view text) { return std::string(text.substr(0, text.find('\n'))); }

std::map<std::string, std::string> ParametersOf(const PostgresOptions& options) {
  std::map<std::string, std::string> parameters = options.libpq;
  // A standby does not share the primary's advisory locks, so leases taken there would keep nothing.
  parameters.insert({{"target_session_attrs", "primary"},
                     {"connect_timeout", std::to_string(options.timeout.count())},
                     {"client_encoding", "UTF8"},
                     {"fallback_application_name", "tarn catalog"},
                     {"keepalives_idle", "15"},
                     {"keepalives_interval", "5"},
                     {"keepalives_count", "3"},
                     {"tcp_user_timeout", "30000"}});
  if (options.password_variable.empty()) return parameters;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing of ours changes the environment.
  const char* password = std::getenv(options.password_variable.c_str());
  if (password == nullptr || *password == '\0') {
    // Its name is not quoted, in case it is the password itself.
    throw Error(ErrorCode::kInvalidConfig,
                "the environment variable that catalog.password_variable names is not set");
  }
  parameters["password"] = password;
  return parameters;
}

/// See sql/connection.h. The schema has a function nocase().
std::string Translate(std::string_view sql) {
  std::string text;
  int unnumbered = 0;
  for (std::size_t i = 0; i < sql.size(); ++i) {
    text += sql[i] == '?' ? '$' : sql[i];
    const bool numbered = i + 1 < sql.size() && sql[i + 1] >= '0' && sql[i + 1] <= '9';
    if (sql[i] == '?' && !numbered) text += std::to_string(++unnumbered);
  }
  sql::ReplaceAll(text, "hashed(", "sha256(");
  return text;
}

class Cursor final : public sql::Cursor {
 public:
  explicit Cursor(PGresult* result) : result_(result, PQclear) {}

  bool Next() override { return ++row_ < PQntuples(result_.get()); }

  /// Of a bigint, or of a narrower integer or a boolean that is not negative.
  std::int64_t Number(int column) const override {
    std::uint64_t number = 0;
    for (const char byte : Bytes(column)) number = (number << 8) | static_cast<unsigned char>(byte);
    return static_cast<std::int64_t>(number);
  }

  std::string Bytes(int column) const override {
    const char* data = PQgetvalue(result_.get(), row_, column);
    if (data == nullptr) return {};
    return {data, static_cast<std::size_t>(PQgetlength(result_.get(), row_, column))};
  }

 private:
  std::unique_ptr<PGresult, decltype(&PQclear)> result_;
  int row_ = -1;
};

}  // namespace

Error Failure(const PostgresOptions& options, const std::string& reason, const std::string& hint) {
  return {ErrorCode::kCatalog, fmt::format("cannot use the catalog, {}: {}", Describe(options), reason),
          Hint{hint}};
}

Connection::Connection(PostgresOptions options)
    : options_(std::move(options)), patience_(options_.timeout), handle_(nullptr, PQfinish) {
  Open();
  if (PQserverVersion(handle()) < kOldestServer) Fail("it is older than PostgreSQL 14");
  // They would go to standard error as the server wrote them.
  PQsetNoticeProcessor(handle(), [](void*, const char*) {}, nullptr);
  Require(PQsetnonblocking(handle(), 1) == 0 ? 1 : 0);
  RunScript(fmt::format(kSession, schema(), kLockPatience.count()));
}

void Connection::Open() {
  const std::map<std::string, std::string> parameters = ParametersOf(options_);
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : parameters) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  values.push_back(nullptr);
  handle_.reset(PQconnectdbParams(keys.data(), values.data(), 0));
  if (!handle_) throw std::bad_alloc();
  if (PQstatus(handle()) != CONNECTION_OK) {
    Fail(FirstLine(PQerrorMessage(handle())),
         "check the `catalog` section of tarn.yml, and that the server is running");
  }
}

std::string Connection::schema() const { return SqlIdentifier(options_.schema); }

sql::Rows Connection::QueryWith(std::string_view sql, std::span<const sql::Value> values) {
  Enqueue(sql, values);
  return sql::Rows(std::make_unique<Cursor>(Sync().release()));
}

std::int64_t Connection::RunWith(std::string_view sql, std::span<const sql::Value> values) {
  Enqueue(sql, values);
  return std::strtoll(PQcmdTuples(Sync().get()), nullptr, 10);
}

void Connection::SendWith(std::string_view sql, std::span<const sql::Value> values) {
  Enqueue(sql, values);
  if (unanswered_ >= kMostUnanswered || unanswered_bytes_ >= kMostUnansweredBytes) Sync();
}

void Connection::Wait() {
  if (unanswered_ > 0) Sync();
}

void Connection::RunScript(const std::string& sql) {
  Wait();
  Require(PQexitPipelineMode(handle()));
  Require(PQsendQuery(handle(), sql.c_str()));
  while (Receive()) continue;
  Require(PQenterPipelineMode(handle()));
}

bool Connection::Transact(const std::function<bool()>& work) {
  Send("BEGIN");
  try {
    if (!work()) {
      RollBack();
      return false;
    }
    // So that whatever fails before the commit is known to have done nothing.
    Wait();
  } catch (...) {
    RollBack();
    throw;
  }
  try {
    Run("COMMIT");
  } catch (const Error& error) {
    throw Error(ErrorCode::kCommitUnknown, error.what(),
                Hint{"the change may or may not have been made; look before you repeat it"});
  }
  return true;
}

void Connection::ReadAtOneMoment(const std::function<void()>& work) {
  Send("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  try {
    work();
  } catch (...) {
    RollBack();
    throw;
  }
  RollBack();
}

bool Connection::HasNews() const {
  pollfd wanted{.fd = PQsocket(handle()), .events = POLLIN};
  return ::poll(&wanted, 1, 0) != 0;
}

const std::string& Connection::Prepare(std::string_view sql, std::span<const sql::Value> values) {
  if (const auto found = statements_.find(sql); found != statements_.end()) return found->second;
  std::vector<Oid> types;
  types.reserve(values.size());
  for (const sql::Value& value : values)
    types.push_back(std::holds_alternative<std::int64_t>(value) ? kBigintOid : kByteaOid);
  const std::string name = fmt::format("s{}", statements_.size());
  Require(PQsendPrepare(handle(), name.c_str(), Translate(sql).c_str(), static_cast<int>(types.size()),
                        types.data()));
  return statements_.emplace(sql, name).first->second;
}

void Connection::Enqueue(std::string_view sql, std::span<const sql::Value> values) {
  const std::string& name = Prepare(sql, values);
  std::vector<std::uint64_t> numbers(values.size());
  std::vector<const char*> addresses(values.size());
  std::vector<int> lengths(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto* number = std::get_if<std::int64_t>(&values[i]);
    if (number != nullptr) numbers[i] = htobe64(static_cast<std::uint64_t>(*number));
    const std::string_view bytes =
        number != nullptr ? std::string_view(reinterpret_cast<const char*>(&numbers[i]), sizeof(numbers[i]))
                          : sql::BytesOf(values[i]);
    if (bytes.size() >= kGiB) Fail("a value has more than PostgreSQL's limit of 1 GiB");
    addresses[i] = bytes.data();
    lengths[i] = static_cast<int>(bytes.size());
    unanswered_bytes_ += bytes.size();
  }
  const std::vector<int> formats(values.size(), kBinary);
  Require(PQsendQueryPrepared(handle(), name.c_str(), static_cast<int>(values.size()), addresses.data(),
                              lengths.data(), formats.data(), kBinary));
  ++unanswered_;
}

Connection::Result Connection::Sync() {
  Require(PQpipelineSync(handle()));
  unanswered_ = unanswered_bytes_ = 0;
  Result last(nullptr, PQclear);
  while (true) {
    Result result = Receive();
    if (!result) continue;
    if (PQresultStatus(result.get()) == PGRES_PIPELINE_SYNC) return last;
    last = std::move(result);
  }
}

Connection::Result Connection::Receive() {
  for (auto heard = Clock::now(); PQisBusy(handle()) != 0;) {
    const int unsent = PQflush(handle());
    if (unsent < 0) FailWith(nullptr);
    pollfd wanted{.fd = PQsocket(handle()),
                  .events = static_cast<short>(POLLIN | (unsent > 0 ? POLLOUT : 0))};
    if (::poll(&wanted, 1, kPollMillis) > 0) {
      heard = Clock::now();
    } else if (Clock::now() - heard > patience_ && !HasNews()) {
      Fail(fmt::format("no answer within {} s", patience_.count()));
    }
    Require(PQconsumeInput(handle()));
  }
  Result result(PQgetResult(handle()), PQclear);
  const ExecStatusType status = result ? PQresultStatus(result.get()) : PGRES_COMMAND_OK;
  const bool fine = status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_PIPELINE_SYNC;
  if (!fine || PQstatus(handle()) != CONNECTION_OK) FailWith(result.get());
  return result;
}

void Connection::RollBack() {
  try {
    if (!failed()) Run("ROLLBACK");
  } catch (const Error&) {
    // The connection is closed, which rolls back too.
  }
}

void Connection::Require(int succeeded) {
  if (succeeded == 0) FailWith(nullptr);
}

pg_conn* Connection::handle() const {
  if (failed()) throw Failure(options_, "the connection was lost");
  return handle_.get();
}

// The details that follow the server's first line may quote rows.
void Connection::FailWith(const pg_result* result) {
  const char* state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
  const char* message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const char* severity = PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED);
  hung_up_ = severity == nullptr || std::string_view(severity) != "ERROR";
  if (state == nullptr || message == nullptr) {
    const std::string reason = FirstLine(PQerrorMessage(handle()));
    Fail(reason.empty() ? "the connection was lost" : reason);
  }
  locked_out_ = std::string_view(state) == "55P03";
  const bool denied = std::string_view(state) == "42501";
  Fail(fmt::format("{} (SQLSTATE {})", FirstLine(message), state),
       locked_out_ ? "another process has kept it locked for a minute; try again when that has ended"
       : denied ? "the user that tarn.yml names must own the schema and its tables, or be able to create it"
                : "");
}

// Closing at once lets the server release the session's locks.
void Connection::Fail(const std::string& reason, const std::string& hint) {
  handle_.reset();
  throw Failure(options_, reason, hint);
}

}  // namespace tarn::catalog::postgres
