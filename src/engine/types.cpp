#include "engine/types.h"

#include <duckdb/common/types/date.hpp>
#include <duckdb/common/types/timestamp.hpp>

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
