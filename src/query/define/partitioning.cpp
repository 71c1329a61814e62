#include "query/define/partitioning.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "query/commands/clauses.h"

namespace tarn::query {
namespace {

using enum iceberg::TransformKind;

constexpr auto kTransforms = std::to_array<std::pair<std::string_view, iceberg::TransformKind>>({
    {"identity (", kIdentity},
    {"bucket (", kBucket},
    {"truncate (", kTruncate},
    {"year (", kYear},
    {"years (", kYear},
    {"month (", kMonth},
    {"months (", kMonth},
    {"day (", kDay},
    {"days (", kDay},
    {"date (", kDay},
    {"hour (", kHour},
    {"hours (", kHour},
    {"date_hour (", kHour},
    {"void (", kVoid},
});

int ReadWidth(Cursor& sql) {
  const std::int64_t width = sql.Integer();
  if (width < 1 || !std::in_range<int>(width))
    throw Error(ErrorCode::kInvalidSql, "bucket and truncate take a number from 1 to 2147483647");
  return static_cast<int>(width);
}

bool AtNumber(Cursor sql) {
  const std::string text = sql.SqlUntil({","});
  return std::ranges::all_of(text, [](unsigned char c) { return std::isdigit(c) != 0 || c == '-'; });
}

void ReadArguments(Cursor& sql, PartitionTerm& term) {
  if (term.transform.kind != kBucket && term.transform.kind != kTruncate) {
    term.column = sql.Path();
  } else if (AtNumber(sql)) {
    term.transform.width = ReadWidth(sql);
    sql.Expect(",");
    term.column = sql.Path();
  } else {
    term.column = sql.Path();
    sql.Expect(",");
    term.transform.width = ReadWidth(sql);
  }
  sql.Expect(")");
}

bool AtColumnDefinition(Cursor sql) {
  sql.Name();
  return std::ranges::none_of(std::array{"(", ")", ",", ".", "as"},
                              [&](auto* next) { return sql.Peek(next); });
}

}  // namespace

PartitionTerm ReadPartitionTerm(Cursor& sql) {
  PartitionTerm term;
  const auto* transform =
      std::ranges::find_if(kTransforms, [&](const auto& known) { return sql.Take(known.first); });
  if (transform != kTransforms.end()) {
    term.transform.kind = transform->second;
    ReadArguments(sql, term);
  } else {
    term.column = sql.Path();
    if (sql.Peek("(")) {
      throw Error(ErrorCode::kInvalidSql,
                  fmt::format("there is no partition transform {:?}", term.column.back()),
                  Hint{"use a column, or year, month, day, hour, bucket or truncate of one"});
    }
  }
  if (sql.Take("as")) term.name = sql.Name();
  return term;
}

std::vector<PartitionTerm> ReadPartitionTerms(Cursor& sql, std::vector<iceberg::Field>* columns) {
  std::vector<PartitionTerm> terms;
  sql.Expect("(");
  if (sql.Take(")")) return terms;
  do {
    if (columns != nullptr && AtColumnDefinition(sql)) {
      terms.push_back({.column = {columns->emplace_back(ReadColumn(sql)).name}});
    } else {
      terms.push_back(ReadPartitionTerm(sql));
    }
  } while (sql.Take(","));
  sql.Expect(")");
  return terms;
}

std::vector<PartitionTerm> ParsePartitionTerms(const std::vector<std::string>& texts) {
  std::vector<PartitionTerm> terms;
  for (const std::string& text : texts) {
    Cursor sql(text);
    terms.push_back(ReadPartitionTerm(sql));
    sql.ExpectEnd();
  }
  return terms;
}

iceberg::PartitionField BindTerm(const PartitionTerm& term, const iceberg::Schema& schema) {
  return {.source_id = iceberg::RequireColumn(schema, term.column).id,
          .name = term.name,
          .transform = term.transform};
}

std::vector<iceberg::PartitionField> BindTerms(const std::vector<PartitionTerm>& terms,
                                               const iceberg::Schema& schema) {
  std::vector<iceberg::PartitionField> fields;
  fields.reserve(terms.size());
  for (const PartitionTerm& term : terms) fields.push_back(BindTerm(term, schema));
  return fields;
}

std::string TermText(const iceberg::PartitionField& field, const iceberg::Schema& schema) {
  iceberg::ColumnPath path = iceberg::PathOf(schema, field.source_id);
  std::ranges::transform(path, path.begin(), QuoteName);
  std::string column = fmt::format("{}", fmt::join(path, "."));
  const iceberg::Transform& transform = field.transform;
  if (transform.kind == kIdentity) return column;
  if (transform.kind == kBucket) return fmt::format("bucket({}, {})", transform.width, column);
  if (transform.kind == kTruncate) return fmt::format("truncate({}, {})", transform.width, column);
  return fmt::format("{}({})", transform.Name(), column);
}

}  // namespace tarn::query
