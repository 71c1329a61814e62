#include "engine/scan_columns.h"

namespace tarn::engine {
namespace {

template <typename Visit>
void VisitLeaves(const std::vector<iceberg::Field>& fields, FieldPath& path, const Visit& visit) {
  for (const iceberg::Field& field : fields) {
    path.push_back(&field);
    if (field.type.id == iceberg::TypeId::kStruct) VisitLeaves(field.type.fields, path, visit);
    if (!field.type.nested() && path.size() > 1) visit(path);
    path.pop_back();
  }
}

}  // namespace

std::vector<FieldPath> StructLeaves(const iceberg::Schema& schema) {
  std::vector<FieldPath> leaves;
  FieldPath path;
  VisitLeaves(schema.fields, path, [&](const FieldPath& leaf) { leaves.push_back(leaf); });
  return leaves;
}

const iceberg::Field* ScanColumn(const iceberg::Schema& schema, std::size_t number) {
  if (number < schema.fields.size()) return &schema.fields[number];
  const iceberg::Field* found = nullptr;
  std::size_t next = schema.fields.size();
  FieldPath path;
  VisitLeaves(schema.fields, path, [&](const FieldPath& leaf) {
    if (next++ == number) found = leaf.back();
  });
  return found;
}

}  // namespace tarn::engine
