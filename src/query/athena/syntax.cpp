#include "query/athena/syntax.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.h"
#include "base/sql_text.h"
#include "base/text.h"
#include "query/athena/rules.h"
#include "query/commands/cursor.h"

namespace tarn::query::athena {
namespace {

using enum Token::Kind;

constexpr int kDeepestType = 256;

std::string ReadType(Cursor& in, int depth);

/// A name and a type, or in a row a type alone.
std::string ReadField(Cursor& in, int depth, std::size_t position) {
  Cursor ahead = in;
  std::string name = ahead.Name();
  const auto next = [&](std::string_view word) { return ahead.Peek(word); };
  if (std::ranges::any_of(std::array{",", ")", "(", "<", "[", "with time", "precision"}, next)) {
    name = fmt::format("field{}", position);
  } else {
    in = ahead;
    in.Take(":");
  }
  return SqlIdentifier(name) + " " + ReadType(in, depth);
}

std::string ReadNestedType(Cursor& in, std::string_view kind, int depth) {
  const std::string_view close = in.Take("<") ? ">" : ")";
  if (close == ")") in.Expect("(");
  const bool has_fields = kind == "row" || kind == "struct";
  std::vector<std::string> parts;
  do {
    parts.push_back(has_fields ? ReadField(in, depth, parts.size()) : ReadType(in, depth));
  } while (kind != "array" && in.Take(","));
  in.Expect(close);
  if (kind == "array") return parts[0] + "[]";
  return fmt::format("{}({})", has_fields ? "STRUCT" : "MAP", fmt::join(parts, ", "));
}

/// Trino's, Hive's or DuckDB's spelling of a type, as DuckDB's.
std::string ReadType(Cursor& in, int depth) {
  if (depth > kDeepestType)
    throw Error(ErrorCode::kLimitExceeded, fmt::format("a type is nested more than {} deep", kDeepestType));
  for (const std::string_view kind : {"array", "map", "row", "struct"}) {
    if (!in.Take(kind)) continue;
    std::string type = ReadNestedType(in, kind, depth + 1);
    return in.Peek("[") ? type + in.SqlUntil({",", ">"}) : type;
  }
  return in.SqlUntil({",", ">"});
}

class Respeller {
 public:
  explicit Respeller(Respelling& sql) : sql_(sql) {}

  void Run() {
    if (sql_.Is(0, "explain")) Explain();
    for (std::size_t at = 0; at < sql_.size(); ++at) {
      if (sql_.IsKind(at, kLiteral)) {
        Binary(at);
      } else if (sql_.IsKind(at, kSymbol)) {
        SignedOperator(at);
      } else if (sql_.IsWord(at, "awsdatacatalog") || sql_.IsWord(at, "tarn")) {
        if (sql_.Is(at + 1, ".") && !sql_.Is(at - 1, ".")) Catalog(at);
      } else if (!sql_.Is(at - 1, ".")) {
        Phrase(at);
      }
    }
  }

 private:
  /// DuckDB keeps information_schema in a catalog of its own.
  void Catalog(std::size_t at) {
    if (sql_.IsWord(at + 2, "information_schema")) {
      sql_.Replace(at, at + 2, "");
    } else if (!sql_.IsWord(at, "tarn")) {
      sql_.Replace(at, at + 1, "tarn");
    }
  }

  /// DuckDB takes the sign in `n!=-1` for a part of the operator.
  void SignedOperator(std::size_t at) {
    if (sql_.Is(at, "->") && IsAny(at + 1, {"-", "+"})) sql_.Insert(at + 1, " ");
    for (const std::string symbol : {"!=", "%", "||"}) {
      for (const char* sign : {"-", "+"}) {
        if (sql_.Is(at, symbol + sign)) sql_.Replace(at, at + 1, fmt::format("{} {} ", symbol, sign));
      }
    }
  }

  void Phrase(std::size_t at) {
    if (sql_.Is(at, "select")) Aliases(at + 1);
    if (sql_.Is(at, "values")) Values(at + 1);
    if (sql_.Is(at, "interval")) Interval(at);
    if (sql_.Is(at, "decimal") && IsString(at + 1)) Decimal(at);
    if (sql_.Is(at, "tablesample") && sql_.Is(at + 2, "(") && sql_.Is(at + 4, ")"))
      sql_.Insert(at + 4, " PERCENT");
    if (!sql_.Is(at + 1, "(")) return;
    const std::size_t close = sql_.AfterBrackets(at + 1) - 1;
    if (!sql_.Is(close, ")")) return;
    if (sql_.Is(at, "cast") || sql_.Is(at, "try_cast")) Cast(at + 2, close);
    if (sql_.Is(at, "if") && Find(",", Find(",", at + 2, close) + 1, close) == close)
      sql_.Insert(close, ", NULL");
    if ((sql_.Is(close + 1, "ignore") || sql_.Is(close + 1, "respect")) && sql_.Is(close + 2, "nulls"))
      sql_.Replace(close, close + 3, fmt::format(" {}) ", sql_.TextOf(close + 1, close + 3)));
    if (sql_.IsWord(at, "listagg") && sql_.Is(close + 1, "within") && sql_.Is(close + 3, "("))
      sql_.Replace(close, close + 4, " ");
  }

  bool IsString(std::size_t at) const {
    return sql_.IsKind(at, kLiteral) && sql_.TextOf(at, at + 1).starts_with('\'');
  }
  std::string String(std::size_t at) const { return Cursor(sql_.TextOf(at, at + 1)).String(); }

  bool IsAny(std::size_t at, std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](std::string_view word) { return sql_.Is(at, word); });
  }

  bool EndsItem(std::size_t at) const {
    return at >= sql_.size() ||
           IsAny(at, {",", ")", "except", "intersect", "limit", "offset", "order", "union"});
  }

  /// DuckDB wants AS before a column's name if that is any of its keywords, such as `day` or `name`.
  void Aliases(std::size_t at) {
    for (;; ++at) {
      // Where the item's terms start, last first. Brackets and what they hold are one term.
      std::array<std::size_t, 4> terms{};
      for (; !EndsItem(at) && !IsAny(at, {"from", "select", "where"}); at = sql_.AfterBrackets(at))
        terms = {at, terms[0], terms[1], terms[2]};
      const bool keyword = sql_.IsKind(terms[0], kName) && !sql_.IsIdentifier(terms[0]) &&
                           !IsAny(terms[0], {"isnull", "notnull", "export_state"});
      const bool after_value =
          terms[1] != 0 && (IsAny(terms[1], {"(", "[", "end"}) || sql_.IsIdentifier(terms[1]) ||
                            sql_.IsKind(terms[1], kLiteral));
      if (keyword && after_value && !IsAny(terms[2], {"interval", "on"}) && !sql_.Is(terms[3], "interval"))
        sql_.Insert(terms[0], " AS ");
      if (!sql_.Is(at, ",")) return;
    }
  }

  /// Outside brackets. `end` if there is none.
  std::size_t Find(std::string_view text, std::size_t at, std::size_t end) const {
    while (at < end && !sql_.Is(at, text)) at = sql_.AfterBrackets(at);
    return std::min(at, end);
  }

  void Cast(std::size_t first, std::size_t close) {
    const std::size_t type = Find("as", first, close) + 1;
    // The parser makes it BLOB, whose cast means something else. The schema tells the two apart.
    if (type + 1 == close && sql_.IsWord(type, "varbinary")) sql_.Insert(type, fmt::format("{}.", kSchema));
    if (type >= close || !IsAny(type, {"array", "map", "row", "struct"})) return;
    Cursor in(sql_.TextOf(type, close));
    const std::string spelling = ReadType(in, 0);
    in.ExpectEnd();
    sql_.Replace(type, close, spelling);
  }

  /// DuckDB would read X'41' as the text x41.
  void Binary(std::size_t at) {
    const std::string_view text = sql_.TextOf(at, at + 1);
    if (!EqualsIgnoreCase(text.substr(0, 2), "x'")) return;
    std::string digits = Cursor(text.substr(1)).String();
    std::erase_if(digits, [](unsigned char c) { return std::isspace(c) != 0; });
    if (digits.size() % 2 != 0 ||
        !std::ranges::all_of(digits, [](unsigned char c) { return std::isxdigit(c) != 0; }))
      throw Error(ErrorCode::kInvalidSql, "X'...' holds pairs of hexadecimal digits");
    sql_.Replace(at, at + 1, fmt::format(" from_hex('{}') ", digits));
  }

  /// It has the digits that it is written with, where DuckDB would round it to three places.
  void Decimal(std::size_t at) {
    const std::string text = String(at + 1);
    const auto digits = [](std::string_view part) {
      return std::ranges::count_if(part, [](unsigned char c) { return std::isdigit(c) != 0; });
    };
    const auto scale = digits(std::string_view(text).substr(std::min(text.find('.'), text.size())));
    sql_.Replace(at, at + 1,
                 fmt::format("DECIMAL({}, {}) ", std::max<std::ptrdiff_t>(digits(text), 1), scale));
  }

  /// A sign before the text, and ranges of units such as '1 02:30' DAY TO MINUTE.
  void Interval(std::size_t at) {
    static constexpr auto kUnits =
        std::to_array<std::string_view>({"year", "month", "day", "hour", "minute", "second"});
    const std::size_t literal = sql_.Is(at + 1, "-") || sql_.Is(at + 1, "+") ? at + 2 : at + 1;
    const bool range = sql_.Is(literal + 2, "to");
    if (!IsString(literal) || (literal == at + 1 && !range)) return;
    const auto unit = [&](std::size_t token) {
      return std::ranges::find_if(kUnits, [&](auto name) { return sql_.Is(token, name); });
    };
    const auto* first = unit(literal + 1);
    const auto* last = range ? unit(literal + 3) : first;
    if (last == kUnits.end() || first > last) return;

    const std::string text = String(literal);
    const bool negative = text.starts_with('-') != sql_.Is(at + 1, "-");
    std::string_view rest = std::string_view(text).substr(text.starts_with('-') ? 1 : 0);
    std::vector<std::string> terms;
    for (; first <= last && !rest.empty(); ++first) {
      const std::string_view amount = rest.substr(0, rest.find_first_not_of("0123456789."));
      if (amount.empty()) break;
      terms.push_back(fmt::format("INTERVAL '{}{}' {}", negative ? "-" : "", amount, *first));
      rest.remove_prefix(std::min(amount.size() + 1, rest.size()));
    }
    if (terms.empty() || !rest.empty())
      throw Error(ErrorCode::kInvalidSql, "an interval's text does not match its units");
    sql_.Replace(at, literal + (range ? 4 : 2), fmt::format("({}) ", fmt::join(terms, " + ")));
  }

  /// VALUES 1, 2 and VALUES ROW(1, 2). DuckDB lets a column be called `values`, so an operator may follow it.
  void Values(std::size_t at) {
    const bool call = sql_.IsKind(at, kName) && !IsAny(at, {"between", "like", "ilike", "glob"}) &&
                      (sql_.Is(at + 1, "(") || IsString(at + 1));
    const bool starts_table =
        at == 1 || (sql_.Is(at - 2, "(") && (sql_.Is(at - 3, "from") || sql_.Is(at - 3, "join")));
    const bool negative = starts_table && sql_.Is(at, "-");
    if (!sql_.IsKind(at, kLiteral) && !call && !negative &&
        !IsAny(at, {"array", "case", "cast", "false", "null", "true"}))
      return;
    for (;; ++at) {
      const std::size_t start = at;
      while (!EndsItem(at)) at = sql_.AfterBrackets(at);
      if (sql_.Is(start, "row") && sql_.AfterBrackets(start + 1) == at) {
        sql_.Replace(start, start + 1, "");
      } else {
        sql_.Insert(start, "(");
        sql_.Insert(at, "\n) ");
      }
      if (!sql_.Is(at, ",")) return;
    }
  }

  /// There is one kind of plan, so TYPE and VERBOSE choose nothing.
  void Explain() {
    std::size_t at = sql_.Is(1, "analyze") ? 2 : 1;
    std::vector<std::string> options;
    if (at == 2) options.emplace_back("ANALYZE");
    if (sql_.Is(at, "verbose")) ++at;
    if (sql_.Is(at, "(") && (sql_.Is(at + 1, "type") || sql_.IsWord(at + 1, "format"))) {
      const std::size_t end = sql_.AfterBrackets(at);
      Cursor in(sql_.TextOf(at + 1, end));
      do {
        if (in.Take("format")) {
          options.push_back("FORMAT " + SqlIdentifier(ToLower(in.Name())));
        } else if (in.Take("analyze")) {
          options.emplace_back("ANALYZE");
        } else if (in.Take("type io")) {
          throw Error(ErrorCode::kUnsupported, "EXPLAIN (TYPE IO) is not supported",
                      Hint{"EXPLAIN shows the files that each scan keeps"});
        } else if (!in.Take("type logical") && !in.Take("type distributed") && !in.Take("type validate")) {
          in.Fail("FORMAT, or TYPE and then LOGICAL, DISTRIBUTED or VALIDATE");
        }
      } while (in.Take(","));
      in.Expect(")");
      at = end;
    }
    if (at > 1) sql_.Replace(1, at, options.empty() ? " " : fmt::format(" ({}) ", fmt::join(options, ", ")));
  }

  Respelling& sql_;
};

}  // namespace

void RespellSyntax(Respelling& sql) { Respeller(sql).Run(); }

}  // namespace tarn::query::athena
