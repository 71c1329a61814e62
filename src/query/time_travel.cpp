#include "query/time_travel.h"

#include <duckdb/common/types/timestamp.hpp>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/time_travel.h"

namespace tarn::query {
namespace {

using enum Token::Kind;

class Respeller {
 public:
  Respeller(Respelling& sql, std::span<const Token> tokens) : sql_(sql), tokens_(tokens) {}

  void Run() {
    bool travels = false;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      travels = travels || (Is(at, "at") && Is(at + 1, "("));
      if (!Is(at, "for") || !Is(at + 2, "as") || !Is(at + 3, "of")) continue;
      const bool by_time = IsWord(at + 1, "timestamp") || IsWord(at + 1, "system_time");
      if (!by_time && !IsWord(at + 1, "version") && !IsWord(at + 1, "system_version")) continue;
      Respell(at, by_time);
      travels = true;
    }
    // DuckDB has a catalog named `system`, and the detour that finds ours would drop the clause.
    for (std::size_t at = 1; travels && at < tokens_.size(); ++at) {
      if (IsWord(at, "system") && Is(at + 1, ".") && !Is(at - 1, ".") && !Is(at + 3, ".") &&
          !Is(at + 3, "(")) {
        sql_.Insert(at, "tarn.");
      }
    }
  }

 private:
  bool Is(std::size_t at, std::string_view text) const {
    return at < tokens_.size() && tokens_[at].text == text;
  }
  bool IsKind(std::size_t at, Token::Kind kind) const {
    return at < tokens_.size() && tokens_[at].kind == kind;
  }
  bool IsIdentifier(std::size_t at) const { return IsKind(at, kName) && tokens_[at].text.empty(); }

  /// Also for words that DuckDB does not know as keywords, in quotes or not.
  bool IsWord(std::size_t at, std::string_view word) const {
    if (!IsIdentifier(at)) return Is(at, word);
    const std::string_view text =
        sql_.TextOf(at, at + 1).substr(sql_.TextOf(at, at + 1).starts_with('"') ? 1 : 0);
    return EqualsIgnoreCase(text.substr(0, text.find_first_of("\" \t\r\n\f/-")), word);
  }

  std::size_t AfterBrackets(std::size_t at) const {
    for (int depth = 0; at < tokens_.size();) {
      depth += static_cast<int>(Is(at, "(")) - static_cast<int>(Is(at, ")"));
      ++at;
      if (depth == 0) break;
    }
    return at;
  }

  /// Nothing marks where the expression ends and an alias starts, so it is read as terms between operators.
  std::size_t AfterExpression(std::size_t at) const {
    while (at < tokens_.size()) {
      if (Is(at, "-") || Is(at, "+")) ++at;
      if (Is(at, "interval")) {
        at = AfterBrackets(at + 1) + 1;
      } else if (IsKind(at, kLiteral) || Is(at, "(")) {
        at = AfterBrackets(at);
      } else {
        at = IsKind(at + 1, kLiteral) || Is(at + 1, "(") ? AfterBrackets(at + 1) : at + 1;
      }
      if (Is(at, "at") && Is(at + 1, "time")) {
        at += 3;
      } else if (Is(at, "+") || Is(at, "-") || Is(at, "::")) {
        ++at;
      } else {
        break;
      }
    }
    return std::min(at, tokens_.size());
  }

  /// `t FOR ... AS OF x AS a` becomes `t AS a AT (... => x)`.
  void Respell(std::size_t clause, bool by_time) {
    const std::size_t start = clause + 4;
    const std::size_t end = AfterExpression(start);
    if (end == start) throw Error(ErrorCode::kInvalidSql, "AS OF needs a time or a version after it");
    std::size_t after_alias = end;
    if (Is(end, "as") && end + 1 < tokens_.size()) after_alias += 2;
    if (IsIdentifier(end)) after_alias += 1;
    if (after_alias != end && Is(after_alias, "(")) after_alias = AfterBrackets(after_alias);

    sql_.Replace(
        clause, start,
        std::string(sql_.TextOf(end, after_alias)) + (by_time ? "\nAT (TIMESTAMP => " : "\nAT (VERSION => "));
    for (std::size_t at = start; at < end; ++at) {
      // Athena's literal may carry a zone, which DuckDB's TIMESTAMP would not apply.
      if (Is(at, "timestamp") && IsKind(at + 1, kLiteral) && !Is(at + 2, "at"))
        sql_.Replace(at, at + 1, "TIMESTAMPTZ ");
    }
    sql_.Replace(end, after_alias, "\n) ");
  }

  Respelling& sql_;
  std::span<const Token> tokens_;
};

}  // namespace

void RespellTimeTravel(Respelling& sql, std::span<const Token> tokens) { Respeller(sql, tokens).Run(); }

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
  duckdb::Value time = value;
  if (type.IsNumeric() || !time.DefaultTryCastAs(duckdb::LogicalType::TIMESTAMP_TZ) ||
      !duckdb::Timestamp::IsFinite(duckdb::timestamp_t(time.GetValueUnsafe<std::int64_t>()))) {
    throw Error(ErrorCode::kInvalidSql, "FOR TIMESTAMP AS OF needs a time",
                Hint{"such as TIMESTAMP '2026-01-31 09:00:00 UTC'"});
  }
  return iceberg::AtTime(std::move(table), time.GetValueUnsafe<std::int64_t>());
}

}  // namespace tarn::query
