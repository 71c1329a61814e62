#include "query/commands/clauses.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <duckdb/parser/keyword_helper.hpp>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"
#include "storage/object_store.h"
#include "storage/s3_path.h"

namespace tarn::query {
namespace {

using iceberg::Field;
using iceberg::Type;
using enum iceberg::TypeId;

constexpr int kMaxTypeDepth = 100;

// Longer spellings come before their prefixes.
constexpr auto kPlainTypes = std::to_array<std::pair<std::string_view, iceberg::TypeId>>({
    {"boolean", kBoolean}, {"bool", kBoolean}, {"tinyint", kInt},
    {"smallint", kInt},    {"int", kInt},      {"integer", kInt},
    {"bigint", kLong},     {"long", kLong},    {"float", kFloat},
    {"real", kFloat},      {"date", kDate},    {"double precision", kDouble},
    {"double", kDouble},   {"uuid", kUuid},    {"timestamptz", kTimestampTz},
    {"string", kString},   {"text", kString},  {"json", kString},
    {"binary", kBinary},   {"blob", kBinary},  {"varbinary", kBinary},
});

Type ReadTypeAt(Cursor& sql, int depth);

/// The bracket that closes the one that it takes.
std::string_view Open(Cursor& sql) {
  if (sql.Take("<")) return ">";
  sql.Expect("(");
  return ")";
}

void SkipLength(Cursor& sql) {
  if (!sql.Take("(")) return;
  sql.Integer();
  sql.Expect(")");
}

Type ReadDecimal(Cursor& sql) {
  std::int64_t precision = 10;
  std::int64_t scale = 0;
  if (sql.Take("(")) {
    precision = sql.Integer();
    if (sql.Take(",")) scale = sql.Integer();
    sql.Expect(")");
  }
  if (precision < 1 || precision > 38 || scale < 0 || scale > precision)
    throw Error(ErrorCode::kInvalidSql,
                "a decimal has 1 to 38 digits, and no more than that after the point");
  return {kDecimal, static_cast<int>(precision), static_cast<int>(scale)};
}

Field ReadField(Cursor& sql, int depth) {
  Field field{.name = sql.Name()};
  sql.Take(":");
  field.type = ReadTypeAt(sql, depth);
  field.required = sql.Take("not null");
  if (sql.Take("comment")) field.doc = sql.String();
  return field;
}

std::vector<Field> ReadFields(Cursor& sql, int depth) {
  const std::string_view close = Open(sql);
  std::vector<Field> fields;
  do fields.push_back(ReadField(sql, depth));
  while (sql.Take(","));
  sql.Expect(close);
  return fields;
}

Type ListOf(Type element) {
  return {.id = kList, .fields = {{.name = "element", .type = std::move(element)}}};
}

Type ReadBaseType(Cursor& sql, int depth) {
  for (const auto& [name, id] : kPlainTypes) {
    if (sql.Take(name)) return {id};
  }
  if (sql.Take("varchar") || sql.Take("char")) return SkipLength(sql), Type{kString};
  if (sql.Take("time")) return SkipLength(sql), Type{kTime};
  if (sql.Take("decimal") || sql.Take("numeric")) return ReadDecimal(sql);
  if (sql.Take("timestamp")) {
    SkipLength(sql);
    return {!sql.Take("without time zone") && sql.Take("with time zone") ? kTimestampTz : kTimestamp};
  }
  if (sql.Take("struct") || sql.Take("row")) return {.id = kStruct, .fields = ReadFields(sql, depth + 1)};
  const bool map = sql.Take("map");
  if (!map && !sql.Take("array")) sql.Fail("a type, such as string, bigint, timestamp or array<int>");
  const std::string_view close = Open(sql);
  Type type = ListOf(ReadTypeAt(sql, depth + 1));
  if (map) {
    sql.Expect(",");
    type = {.id = kMap,
            .fields = {{.name = "key", .type = type.fields[0].type, .required = true},
                       {.name = "value", .type = ReadTypeAt(sql, depth + 1)}}};
  }
  sql.Expect(close);
  return type;
}

Type ReadTypeAt(Cursor& sql, int depth) {
  const auto check = [&] {
    if (depth > kMaxTypeDepth)
      throw Error(ErrorCode::kLimitExceeded, fmt::format("a type nests deeper than {}", kMaxTypeDepth));
  };
  check();
  Type type = ReadBaseType(sql, depth);
  for (; sql.Take("[ ]"); ++depth, check()) type = ListOf(std::move(type));
  return type;
}

std::string ReadScalar(Cursor& sql) { return sql.AtString() ? sql.String() : sql.SqlUntil({","}); }

Error Repeated(const std::string& key) {
  return {ErrorCode::kInvalidSql, fmt::format("the property {:?} is given twice", key)};
}

}  // namespace

Type ReadType(Cursor& sql) { return ReadTypeAt(sql, 0); }
Field ReadColumn(Cursor& sql) { return ReadField(sql, 0); }
std::vector<Field> ReadColumns(Cursor& sql) { return ReadFields(sql, 0); }

iceberg::Properties ReadProperties(Cursor& sql) {
  iceberg::Properties properties;
  sql.Expect("(");
  do {
    const std::string key = sql.AtString() ? sql.String() : sql.SqlUntil({"=", ","});
    sql.Expect("=");
    if (!properties.emplace(key, ReadScalar(sql)).second) throw Repeated(key);
  } while (sql.Take(","));
  sql.Expect(")");
  return properties;
}

std::map<std::string, std::vector<std::string>> ReadOptions(Cursor& sql) {
  std::map<std::string, std::vector<std::string>> options;
  sql.Expect("(");
  do {
    const std::string key = ToLower(sql.AtString() ? sql.String() : sql.Name());
    sql.Expect("=");
    std::vector<std::string> values;
    if (!sql.Take("array [")) {
      values.push_back(ReadScalar(sql));
    } else if (!sql.Take("]")) {
      do values.push_back(sql.String());
      while (sql.Take(","));
      sql.Expect("]");
    }
    if (!options.emplace(key, std::move(values)).second) throw Repeated(key);
  } while (sql.Take(","));
  sql.Expect(")");
  return options;
}

std::string NormalLocation(const std::string& location) {
  constexpr std::string_view kFile = "file://";
  std::string normal = location;
  if (storage::IsRemote(location)) {
    static_cast<void>(storage::S3Path(location));
  } else {
    if (normal.starts_with(kFile)) normal.erase(0, kFile.size());
    if (normal.empty() || normal.find("://") != std::string::npos)
      throw Error(ErrorCode::kUsage, "a location is s3://bucket/prefix or a local path");
    std::error_code failure;
    const auto path = std::filesystem::weakly_canonical(std::filesystem::absolute(normal, failure), failure);
    if (failure)
      throw Error(ErrorCode::kUsage, fmt::format("cannot use {:?}: {}", normal, failure.message()));
    if (path == path.root_path()) throw Error(ErrorCode::kUsage, "the root folder cannot be a location");
    normal = std::string(kFile) + path.string();
  }
  while (normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::string QuoteName(const std::string& name) { return duckdb::KeywordHelper::WriteOptionallyQuoted(name); }
std::string QuoteString(const std::string& text) { return duckdb::KeywordHelper::WriteQuoted(text, '\''); }

}  // namespace tarn::query
