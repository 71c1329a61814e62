#include <arrow/extension_type.h>
#include <arrow/io/interfaces.h>
#include <arrow/type.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/properties.h>

#include "ingest/crawl/shape.h"
#include "storage/arrow_status.h"

namespace tarn::ingest {
namespace {

using iceberg::Type;
using enum iceberg::TypeId;

Type ShapeOf(const arrow::DataType& type);

Type StructOf(const arrow::FieldVector& fields) {
  Type shape{kStruct};
  for (const auto& field : fields)
    Widen(shape, {.id = kStruct, .fields = {{.name = field->name(), .type = ShapeOf(*field->type())}}});
  return shape;
}

Type ShapeOf(const arrow::DataType& type) {
  using Id = arrow::Type;
  if (const auto* decimal = dynamic_cast<const arrow::DecimalType*>(&type))
    return decimal->precision() > 38 ? Type{kDouble} : Type{kDecimal, decimal->precision(), decimal->scale()};
  if (const auto* map = dynamic_cast<const arrow::MapType*>(&type)) {
    return {.id = kMap,
            .fields = {{.name = "key", .type = ShapeOf(*map->key_type())},
                       {.name = "value", .type = ShapeOf(*map->item_type())}}};
  }
  if (const auto* time = dynamic_cast<const arrow::TimestampType*>(&type))
    return {time->timezone().empty() ? kTimestamp : kTimestampTz};
  switch (type.id()) {
    case Id::NA:
      return {kNoShape};
    case Id::BOOL:
      return {kBoolean};
    case Id::INT8:
    case Id::UINT8:
    case Id::INT16:
    case Id::UINT16:
    case Id::INT32:
      return {kInt};
    case Id::UINT32:
    case Id::INT64:
      return {kLong};
    case Id::UINT64:
      return {kDecimal, 20, 0};
    case Id::HALF_FLOAT:
    case Id::FLOAT:
      return {kFloat};
    case Id::DOUBLE:
      return {kDouble};
    case Id::DATE32:
      return {kDate};
    case Id::TIME32:
    case Id::TIME64:
      return {kTime};
    case Id::BINARY:
    case Id::FIXED_SIZE_BINARY:
      return {kBinary};
    case Id::LIST:
      return {.id = kList, .fields = {{.name = "element", .type = ShapeOf(*type.field(0)->type())}}};
    case Id::STRUCT:
      return StructOf(type.fields());
    case Id::EXTENSION:
      return {dynamic_cast<const arrow::ExtensionType&>(type).extension_name() == "arrow.uuid" ? kUuid
                                                                                               : kString};
    default:
      return {kString};
  }
}

}  // namespace

Type ParquetShape(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  constexpr const char* kDamaged = "the Parquet file is damaged or cut short";
  try {
    const std::shared_ptr<parquet::FileMetaData> footer = parquet::ReadMetaData(file);
    parquet::ArrowReaderProperties properties;
    properties.set_arrow_extensions_enabled(true);
    std::shared_ptr<arrow::Schema> schema;
    storage::Check(parquet::arrow::FromParquetSchema(footer->schema(), properties, &schema), kDamaged,
                   ErrorCode::kInvalidInput);
    return StructOf(schema->fields());
  } catch (const parquet::ParquetStatusException& failure) {
    // A failure of the store keeps its own code.
    storage::Check(failure.status(), kDamaged, ErrorCode::kInvalidInput);
    throw;
  } catch (const parquet::ParquetException&) {
    throw Error(ErrorCode::kInvalidInput, kDamaged);
  }
}

}  // namespace tarn::ingest
