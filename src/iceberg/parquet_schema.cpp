#include "iceberg/parquet_schema.h"

#include "iceberg/literal.h"

namespace tarn::iceberg {
namespace {

using parquet::LogicalType;
using parquet::Repetition;
using parquet::schema::GroupNode;
using parquet::schema::NodePtr;

NodePtr ToNode(const Field& field);

parquet::schema::NodeVector ToNodes(const std::vector<Field>& fields) {
  parquet::schema::NodeVector nodes;
  for (const Field& field : fields) nodes.push_back(ToNode(field));
  return nodes;
}

NodePtr ToNode(const Field& field) {
  const Repetition::type repetition = field.required ? Repetition::REQUIRED : Repetition::OPTIONAL;
  const auto leaf = [&](parquet::Type::type physical, std::shared_ptr<const LogicalType> logical = nullptr) {
    return parquet::schema::PrimitiveNode::Make(
        field.name, repetition, std::move(logical), physical,
        physical == parquet::Type::FIXED_LEN_BYTE_ARRAY ? static_cast<int>(FixedSize(field.type)) : -1,
        field.id);
  };
  const auto repeated = [&](const char* name, std::shared_ptr<const LogicalType> logical) {
    return GroupNode::Make(field.name, repetition,
                           {GroupNode::Make(name, Repetition::REPEATED, ToNodes(field.type.fields))},
                           std::move(logical), field.id);
  };
  switch (field.type.id) {
    case TypeId::kBoolean:
      return leaf(parquet::Type::BOOLEAN);
    case TypeId::kInt:
      return leaf(parquet::Type::INT32);
    case TypeId::kLong:
      return leaf(parquet::Type::INT64);
    case TypeId::kFloat:
      return leaf(parquet::Type::FLOAT);
    case TypeId::kDouble:
      return leaf(parquet::Type::DOUBLE);
    case TypeId::kDate:
      return leaf(parquet::Type::INT32, LogicalType::Date());
    case TypeId::kTime:
      return leaf(parquet::Type::INT64, LogicalType::Time(false, LogicalType::TimeUnit::MICROS));
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return leaf(parquet::Type::INT64, LogicalType::Timestamp(field.type.id == TypeId::kTimestampTz,
                                                               LogicalType::TimeUnit::MICROS));
    case TypeId::kString:
      return leaf(parquet::Type::BYTE_ARRAY, LogicalType::String());
    case TypeId::kBinary:
      return leaf(parquet::Type::BYTE_ARRAY);
    case TypeId::kUuid:
      return leaf(parquet::Type::FIXED_LEN_BYTE_ARRAY, LogicalType::UUID());
    case TypeId::kFixed:
      return leaf(parquet::Type::FIXED_LEN_BYTE_ARRAY);
    case TypeId::kDecimal: {
      const int digits = field.type.precision;
      auto decimal = LogicalType::Decimal(digits, field.type.scale);
      if (digits > kDigitsOfInt64) return leaf(parquet::Type::FIXED_LEN_BYTE_ARRAY, std::move(decimal));
      return leaf(digits > kDigitsOfInt32 ? parquet::Type::INT64 : parquet::Type::INT32, std::move(decimal));
    }
    case TypeId::kStruct:
      return GroupNode::Make(field.name, repetition, ToNodes(field.type.fields), nullptr, field.id);
    case TypeId::kList:
      return repeated("list", LogicalType::List());
    case TypeId::kMap:
      break;
  }
  return repeated("key_value", LogicalType::Map());
}

}  // namespace

std::shared_ptr<GroupNode> ToParquetSchema(const Schema& schema) {
  return std::static_pointer_cast<GroupNode>(
      GroupNode::Make("table", Repetition::REQUIRED, ToNodes(schema.fields)));
}

}  // namespace tarn::iceberg
