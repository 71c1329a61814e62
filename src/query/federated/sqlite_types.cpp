#include "query/federated/sqlite_types.h"

#include <arrow/util/utf8.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "base/time.h"
#include "query/commands/clauses.h"
#include "query/federated/decimal_text.h"

namespace tarn::query::federated {
namespace {

using iceberg::Literal;
using iceberg::Type;
using enum iceberg::TypeId;

constexpr double kTwoToThe63 = 0x1p63;

Type DeclaredDecimal(std::string_view declared) {
  try {
    Cursor sql(declared);
    if (sql.Peek("decimal (") || sql.Peek("numeric (")) return ReadType(sql);
  } catch (const Error&) {
    return {kDouble};  // SQLite takes any digits there.
  }
  return {kDouble};
}

std::optional<Literal> FromText(std::string_view text, const Type& type) {
  if (type.id == kBinary) return std::string(text);
  if (type.id == kString) {
    arrow::util::InitializeUTF8();
    return arrow::util::ValidateUTF8(text) ? std::optional<Literal>(std::string(text)) : std::nullopt;
  }
  if (type.id == kDecimal) return ParseDecimal(text, type);
  if (type.id != kDate && type.id != kTimestamp && type.id != kTimestampTz) return std::nullopt;
  const bool date_only = text.find('-') != std::string_view::npos && text.find(':') == std::string_view::npos;
  const std::optional<ParsedTime> time =
      date_only ? ParseTime(std::string(text) + " 00:00") : ParseTime(text);
  if (!time) return std::nullopt;
  if (type.id != kDate) return time->micros;
  if (time->micros % kMicrosPerDay != 0) return std::nullopt;
  return time->micros / kMicrosPerDay;
}

std::optional<Literal> FromInteger(std::int64_t number, const Type& type) {
  switch (type.id) {
    case kBoolean:
      return number == 0 || number == 1 ? std::optional<Literal>(number == 1) : std::nullopt;
    case kInt:
      return std::in_range<std::int32_t>(number) ? std::optional<Literal>(number) : std::nullopt;
    case kLong:
      return number;
    case kDouble: {
      const auto real = static_cast<double>(number);
      const bool exact = real < kTwoToThe63 && static_cast<std::int64_t>(real) == number;
      return exact ? std::optional<Literal>(real) : std::nullopt;
    }
    default:
      return FromText(std::to_string(number), type);
  }
}

std::optional<Literal> FromReal(double real, const Type& type) {
  if (type.id == kDouble) return real;
  if (type.id == kString || type.id == kBinary) {
    const std::string text = fmt::format("{}", real);
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
  }
  if (type.id == kBoolean || type.id == kInt || type.id == kLong) {
    if (std::trunc(real) != real || std::abs(real) >= kTwoToThe63) return std::nullopt;
    return FromInteger(static_cast<std::int64_t>(real), type);
  }
  // The shortest digits that give this double are those that were stored.
  std::array<char, 400> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), real, std::chars_format::fixed).ptr;
  return FromText(std::string_view(digits.data(), end), type);
}

std::string_view BytesAt(const void* bytes, sqlite3_stmt* row, int index) {
  return {static_cast<const char*>(bytes), static_cast<std::size_t>(sqlite3_column_bytes(row, index))};
}

}  // namespace

Affinity AffinityOf(std::string_view declared) {
  const std::string name = ToLower(declared);
  const auto has = [&](std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts,
                               [&](std::string_view part) { return name.find(part) != std::string::npos; });
  };
  if (has({"int"})) return Affinity::kInteger;
  if (has({"char", "clob", "text"})) return Affinity::kText;
  if (has({"blob"}) || name.empty()) return Affinity::kBlob;
  return has({"real", "floa", "doub"}) ? Affinity::kReal : Affinity::kNumeric;
}

Type SqliteTypeOf(std::string_view declared) {
  switch (AffinityOf(declared)) {
    case Affinity::kInteger:
      return {kLong};
    case Affinity::kText:
      return {kString};
    case Affinity::kBlob:
      return {declared.empty() ? kString : kBinary};
    case Affinity::kReal:
      return {kDouble};
    case Affinity::kNumeric:
      break;
  }
  const std::string name = ToLower(declared);
  if (name.starts_with("bool")) return {kBoolean};
  if (name == "date") return {kDate};
  if (name.starts_with("datetime") || name.starts_with("timestamp")) return {kTimestampTz};
  if (name.starts_with("decimal") || name.starts_with("num")) return DeclaredDecimal(declared);
  return {kString};
}

bool SqliteConverts(const Type& type) {
  return !type.nested() && type.id != kFloat && type.id != kTime && type.id != kUuid;
}

Literal ReadSqliteValue(sqlite3_stmt* row, int index, const Definition& table, const iceberg::Field& column) {
  const auto require = [&](std::optional<Literal> value, std::string_view found) {
    if (!value) throw Misfit(table, column, found);
    return std::move(*value);
  };
  const Type& type = column.type;
  switch (sqlite3_column_type(row, index)) {
    case SQLITE_INTEGER:
      return require(FromInteger(sqlite3_column_int64(row, index), type), "an integer");
    case SQLITE_FLOAT:
      return require(FromReal(sqlite3_column_double(row, index), type), "a real number");
    case SQLITE_TEXT:
      return require(FromText(BytesAt(sqlite3_column_text(row, index), row, index), type),
                     type.id == kString ? "text that is not UTF-8" : "text");
    case SQLITE_BLOB:
      if (type.id != kBinary) throw Misfit(table, column, "a blob");
      return std::string(BytesAt(sqlite3_column_blob(row, index), row, index));
    default:
      return {};
  }
}

}  // namespace tarn::query::federated
