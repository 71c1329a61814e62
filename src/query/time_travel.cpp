#include "query/time_travel.h"

#include <duckdb/common/types/timestamp.hpp>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/time_travel.h"
#include "query/athena/time_pattern.h"

namespace tarn::query {
namespace {

using enum Token::Kind;

class Respeller {
 public:
  explicit Respeller(Respelling& sql) : sql_(sql) {}

  void Run() {
    bool travels = false;
    for (std::size_t at = 0; at < sql_.size(); ++at) {
      travels = travels || (sql_.Is(at, "at") && sql_.Is(at + 1, "("));
      if (!sql_.Is(at, "for") || !sql_.Is(at + 2, "as") || !sql_.Is(at + 3, "of")) continue;
      const bool by_time = sql_.IsWord(at + 1, "timestamp") || sql_.IsWord(at + 1, "system_time");
      if (!by_time && !sql_.IsWord(at + 1, "version") && !sql_.IsWord(at + 1, "system_version")) continue;
      Respell(at, by_time);
      travels = true;
    }
    // DuckDB has a catalog named `system`, and the detour that finds ours would drop the clause.
    for (std::size_t at = 1; travels && at < sql_.size(); ++at) {
      if (sql_.IsWord(at, "system") && sql_.Is(at + 1, ".") && !sql_.Is(at - 1, ".") &&
          !sql_.Is(at + 3, ".") && !sql_.Is(at + 3, "(")) {
        sql_.Insert(at, "tarn.");
      }
    }
  }

 private:
  /// Nothing marks where the expression ends and an alias starts, so it is read as terms between operators.
  std::size_t AfterExpression(std::size_t at) const {
    while (at < sql_.size()) {
      if (sql_.Is(at, "-") || sql_.Is(at, "+")) ++at;
      if (sql_.Is(at, "interval")) {
        at = sql_.AfterBrackets(at + 1) + 1;
      } else if (sql_.IsKind(at, kLiteral) || sql_.Is(at, "(")) {
        at = sql_.AfterBrackets(at);
      } else {
        at = sql_.IsKind(at + 1, kLiteral) || sql_.Is(at + 1, "(") ? sql_.AfterBrackets(at + 1) : at + 1;
      }
      if (sql_.Is(at, "at") && sql_.Is(at + 1, "time")) {
        at += 3;
      } else if (sql_.Is(at, "+") || sql_.Is(at, "-") || sql_.Is(at, "::")) {
        ++at;
      } else {
        break;
      }
    }
    return std::min(at, sql_.size());
  }

  /// `t FOR ... AS OF x AS a` becomes `t AS a AT (... => x)`.
  void Respell(std::size_t clause, bool by_time) {
    const std::size_t start = clause + 4;
    const std::size_t end = AfterExpression(start);
    if (end == start) throw Error(ErrorCode::kInvalidSql, "AS OF needs a time or a version after it");
    std::size_t after_alias = end;
    if (sql_.Is(end, "as") && end + 1 < sql_.size()) after_alias += 2;
    if (sql_.IsIdentifier(end)) after_alias += 1;
    if (after_alias != end && sql_.Is(after_alias, "(")) after_alias = sql_.AfterBrackets(after_alias);

    sql_.Replace(
        clause, start,
        std::string(sql_.TextOf(end, after_alias)) + (by_time ? "\nAT (TIMESTAMP => " : "\nAT (VERSION => "));
    sql_.Replace(end, after_alias, "\n) ");
  }

  Respelling& sql_;
};

}  // namespace

void RespellTimeTravel(Respelling& sql) { Respeller(sql).Run(); }

iceberg::TableMetadata TableAt(iceberg::TableMetadata table, const duckdb::BoundAtClause& at) {
  const duckdb::Value& value = at.GetValue();
  const duckdb::LogicalType& type = value.type();
  if (value.IsNull()) throw Error(ErrorCode::kInvalidSql, "a table cannot be read as of NULL");
  if (EqualsIgnoreCase(at.Unit(), "version")) {
    if (type.IsIntegral()) return iceberg::AtSnapshot(std::move(table), value.GetValue<std::int64_t>());
    if (type == duckdb::LogicalType::VARCHAR) return iceberg::AtRef(std::move(table), value.ToString());
    throw Error(ErrorCode::kInvalidSql, "a version is a snapshot's id, or the name of a tag or branch");
  }
  // SQL runs in UTC, so a time counts the same with a zone and without.
  duckdb::Value time = type == duckdb::LogicalType::VARCHAR ? athena::TidyTimestamp(value.ToString()) : value;
  if (type.IsNumeric() || !time.DefaultTryCastAs(duckdb::LogicalType::TIMESTAMP_TZ) ||
      !duckdb::Timestamp::IsFinite(duckdb::timestamp_t(time.GetValueUnsafe<std::int64_t>()))) {
    throw Error(ErrorCode::kInvalidSql, "FOR TIMESTAMP AS OF needs a time",
                Hint{"such as TIMESTAMP '2026-01-31 09:00:00 UTC'"});
  }
  return iceberg::AtTime(std::move(table), time.GetValueUnsafe<std::int64_t>());
}

}  // namespace tarn::query
