#include "engine/types.h"

#include <duckdb/common/types/date.hpp>
#include <duckdb/common/types/timestamp.hpp>

#include "base/error.h"

namespace tarn::engine {

using duckdb::LogicalType;

LogicalType ToDuckDb(const iceberg::Type& type) {
  using enum iceberg::TypeId;
  switch (type.id) {
    case kBoolean:
      return LogicalType::BOOLEAN;
    case kInt:
      return LogicalType::INTEGER;
    case kLong:
      return LogicalType::BIGINT;
    case kFloat:
      return LogicalType::FLOAT;
    case kDouble:
      return LogicalType::DOUBLE;
    case kDecimal:
      return LogicalType::DECIMAL(static_cast<std::uint8_t>(type.precision),
                                  static_cast<std::uint8_t>(type.scale));
    case kDate:
      return LogicalType::DATE;
    case kTime:
      return LogicalType::TIME;
    case kTimestamp:
      return LogicalType::TIMESTAMP;
    case kTimestampTz:
      return LogicalType::TIMESTAMP_TZ;
    case kString:
      return LogicalType::VARCHAR;
    case kUuid:
      return LogicalType::UUID;
    case kFixed:
    case kBinary:
      return LogicalType::BLOB;
    case kList:
      return LogicalType::LIST(ToDuckDb(type.fields.at(0).type));
    case kMap:
      return LogicalType::MAP(ToDuckDb(type.fields.at(0).type), ToDuckDb(type.fields.at(1).type));
    case kStruct:
      break;
  }
  duckdb::child_list_t<LogicalType> children;
  for (const iceberg::Field& field : type.fields) children.emplace_back(field.name, ToDuckDb(field.type));
  return LogicalType::STRUCT(std::move(children));
}

iceberg::Type ToIceberg(const LogicalType& type, const std::string& column) {
  using enum iceberg::TypeId;
  using Id = duckdb::LogicalTypeId;
  // Such as JSON, or an IP address.
  if (type.HasAlias()) return {kString};
  switch (type.id()) {
    case Id::BOOLEAN:
      return {kBoolean};
    case Id::TINYINT:
    case Id::SMALLINT:
    case Id::INTEGER:
    case Id::UTINYINT:
    case Id::USMALLINT:
      return {kInt};
    // Sums are 128 bits wide here and 64 in Athena. One that does not fit fails its cast.
    case Id::BIGINT:
    case Id::UINTEGER:
    case Id::HUGEINT:
      return {kLong};
    case Id::UBIGINT:
      return {kDecimal, 20};
    case Id::FLOAT:
      return {kFloat};
    case Id::DOUBLE:
      return {kDouble};
    case Id::DECIMAL:
      return {kDecimal, duckdb::DecimalType::GetWidth(type), duckdb::DecimalType::GetScale(type)};
    case Id::DATE:
      return {kDate};
    case Id::TIME:
      return {kTime};
    case Id::TIMESTAMP:
    case Id::TIMESTAMP_SEC:
    case Id::TIMESTAMP_MS:
    case Id::TIMESTAMP_NS:
      return {kTimestamp};
    case Id::TIMESTAMP_TZ:
      return {kTimestampTz};
    case Id::VARCHAR:
    case Id::ENUM:
      return {kString};
    case Id::UUID:
      return {kUuid};
    case Id::BLOB:
      return {kBinary};
    case Id::LIST:
      return {
          .id = kList,
          .fields = {{.name = "element", .type = ToIceberg(duckdb::ListType::GetChildType(type), column)}}};
    case Id::MAP:
      return {
          .id = kMap,
          .fields = {
              {.name = "key", .type = ToIceberg(duckdb::MapType::KeyType(type), column), .required = true},
              {.name = "value", .type = ToIceberg(duckdb::MapType::ValueType(type), column)}}};
    case Id::STRUCT: {
      if (duckdb::StructType::IsUnnamed(type)) break;
      iceberg::Type record{kStruct};
      for (const auto& [name, child] : duckdb::StructType::GetChildTypes(type))
        record.fields.push_back({.name = name, .type = ToIceberg(child, column)});
      return record;
    }
    default:
      break;
  }
  throw Error(ErrorCode::kUnsupported,
              "a table cannot hold the type " + type.ToString() + " of the column " + column,
              Hint{"cast it to another type"});
}

void ToBigEndian(duckdb::hugeint_t value, iceberg::TypeId type, std::span<std::uint8_t> into) {
  // DuckDB flips a uuid's top bit, so that it sorts as a signed number.
  if (type == iceberg::TypeId::kUuid) value.upper ^= std::numeric_limits<std::int64_t>::min();
  iceberg::Int128 bits = (static_cast<iceberg::Int128>(value.upper) << 64) | value.lower;
  for (std::size_t i = into.size(); i-- > 0; bits >>= 8) into[i] = static_cast<std::uint8_t>(bits);
}

iceberg::Literal LiteralAt(const duckdb::UnifiedVectorFormat& values, const LogicalType& type,
                           duckdb::idx_t row) {
  using enum duckdb::PhysicalType;
  const duckdb::idx_t at = values.sel->get_index(row);
  if (!values.validity.RowIsValid(at)) return {};
  const auto get = [&]<typename T>(T) { return duckdb::UnifiedVectorFormat::GetData<T>(values)[at]; };
  const auto whole = [&](std::int64_t number) {
    return type.id() == duckdb::LogicalTypeId::DECIMAL ? iceberg::Literal(iceberg::Int128{number})
                                                       : iceberg::Literal(number);
  };
  switch (type.InternalType()) {
    case BOOL:
      return get(bool{});
    case INT16:
      return whole(get(std::int16_t{}));
    case INT32:
      return whole(get(std::int32_t{}));
    case INT64:
      return whole(get(std::int64_t{}));
    case FLOAT:
      return double{get(float{})};
    case DOUBLE:
      return get(double{});
    case INT128: {
      const duckdb::hugeint_t wide = get(duckdb::hugeint_t{});
      if (type.id() == duckdb::LogicalTypeId::DECIMAL)
        return (static_cast<iceberg::Int128>(wide.upper) << 64) | wide.lower;
      std::array<std::uint8_t, 16> uuid{};
      ToBigEndian(wide, iceberg::TypeId::kUuid, uuid);
      return std::string(uuid.begin(), uuid.end());
    }
    default:
      return get(duckdb::string_t{}).GetString();
  }
}

duckdb::Value ToValue(const iceberg::Literal& literal, const iceberg::Type& type) {
  using duckdb::Value;
  using enum iceberg::TypeId;
  if (std::holds_alternative<std::monostate>(literal)) return Value(ToDuckDb(type));
  const auto number = [&] { return std::get<std::int64_t>(literal); };
  switch (type.id) {
    case kBoolean:
      return Value::BOOLEAN(std::get<bool>(literal));
    case kFloat:
      return Value::FLOAT(static_cast<float>(std::get<double>(literal)));
    case kDouble:
      return Value::DOUBLE(std::get<double>(literal));
    case kDecimal: {
      const iceberg::Int128 unscaled = std::get<iceberg::Int128>(literal);
      const duckdb::hugeint_t wide(static_cast<std::int64_t>(unscaled >> 64),
                                   static_cast<std::uint64_t>(unscaled));
      return Value::DECIMAL(wide, 38, static_cast<std::uint8_t>(type.scale)).DefaultCastAs(ToDuckDb(type));
    }
    case kDate:
      return Value::DATE(duckdb::date_t(static_cast<std::int32_t>(number())));
    case kTime:
      return Value::TIME(duckdb::dtime_t(number()));
    case kTimestamp:
      return Value::TIMESTAMP(duckdb::timestamp_t(number()));
    case kTimestampTz:
      return Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(number()));
    case kString:
      return std::get<std::string>(literal);
    case kUuid:
    case kFixed:
    case kBinary:
      return Value::BLOB_RAW(std::get<std::string>(literal)).DefaultCastAs(ToDuckDb(type));
    default:
      return Value::BIGINT(number()).DefaultCastAs(ToDuckDb(type));
  }
}

std::optional<iceberg::Literal> ToLiteral(const duckdb::Value& value) {
  if (value.IsNull()) return std::nullopt;
  using enum duckdb::LogicalTypeId;
  switch (value.type().id()) {
    case BOOLEAN:
      return duckdb::BooleanValue::Get(value);
    case INTEGER:
    case BIGINT:
      return value.GetValue<std::int64_t>();
    case FLOAT:
    case DOUBLE:
      return value.GetValue<double>();
    case DECIMAL: {
      const duckdb::hugeint_t unscaled = duckdb::IntegralValue::Get(value);
      return (static_cast<iceberg::Int128>(unscaled.upper) << 64) | unscaled.lower;
    }
    case DATE: {
      const duckdb::date_t date = duckdb::DateValue::Get(value);
      if (!duckdb::Date::IsFinite(date)) return std::nullopt;
      return std::int64_t{date.days};
    }
    case TIME:
      return duckdb::TimeValue::Get(value).micros;
    case TIMESTAMP:
    case TIMESTAMP_TZ: {
      const duckdb::timestamp_t time(value.GetValueUnsafe<std::int64_t>());
      if (!duckdb::Timestamp::IsFinite(time)) return std::nullopt;
      return time.value;
    }
    case VARCHAR:
    case BLOB:
      return duckdb::StringValue::Get(value);
    default:
      return std::nullopt;
  }
}

}  // namespace tarn::engine
