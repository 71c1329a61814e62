#include "iceberg/spec_update.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "iceberg/columns.h"

namespace tarn::iceberg {
namespace {

bool SameValues(const PartitionField& a, const PartitionField& b) {
  return a.source_id == b.source_id && a.transform.Name() == b.transform.Name();
}

bool ByTime(const PartitionField& field) {
  return field.transform.kind >= TransformKind::kYear && field.transform.kind <= TransformKind::kHour;
}

class SpecBuilder {
 public:
  SpecBuilder(const Schema& schema, const std::vector<PartitionSpec>& earlier, int last_id)
      : schema_(schema), last_id_(last_id) {
    for (const PartitionSpec& spec : earlier) std::ranges::copy(spec.fields, std::back_inserter(known_));
  }

  int last_id() const { return last_id_; }

  std::vector<PartitionField> Build(std::vector<PartitionField> fields) {
    for (auto field = fields.begin(); field != fields.end(); ++field) {
      CheckSource(*field);
      for (auto before = fields.begin(); before != field; ++before) RefuseRedundant(*before, *field);
      Identify(*field);
    }
    return fields;
  }

 private:
  void CheckSource(const PartitionField& field) const {
    const std::string column = ColumnName(schema_, field.source_id);
    const Field* source = schema_.FindScalar(field.source_id);
    if (source == nullptr) {
      throw Error(ErrorCode::kInvalidSql,
                  fmt::format("cannot partition by {}, which is not a single value in each row", column));
    }
    if (!field.transform.Accepts(source->type)) {
      throw Error(ErrorCode::kInvalidSql,
                  fmt::format("cannot partition by {} of {}, whose type is {}", field.transform.Name(),
                              column, TypeName(source->type)));
    }
  }

  void RefuseRedundant(const PartitionField& a, const PartitionField& b) const {
    if (!SameValues(a, b) && !(a.source_id == b.source_id && ByTime(a) && ByTime(b))) return;
    throw Error(ErrorCode::kInvalidSql,
                fmt::format("partitioning {} by both {} and {} is redundant",
                            ColumnName(schema_, a.source_id), a.transform.Name(), b.transform.Name()),
                Hint{"keep one; ALTER TABLE ... REPLACE PARTITION FIELD exchanges one for another"});
  }

  void Identify(PartitionField& field) {
    const auto same =
        std::ranges::find_if(known_, [&](const PartitionField& known) { return SameValues(known, field); });
    field.field_id = same != known_.end() ? same->field_id : ++last_id_;
    const bool has_its_name = std::ranges::any_of(known_, [&](const PartitionField& known) {
      return known.field_id == field.field_id && known.name == field.name;
    });
    if (field.name.empty())
      field.name = same != known_.end() && !IsTaken(same->name, field) ? same->name : DefaultName(field);
    if (!has_its_name && IsTaken(field.name, field)) {
      throw Error(ErrorCode::kInvalidSql,
                  fmt::format("a column or another partition field has or had the name {}", field.name),
                  Hint{"give the partition field another with AS name"});
    }
    known_.push_back(field);
  }

  std::string DefaultName(const PartitionField& field) const {
    const Transform& transform = field.transform;
    std::string stem = ColumnName(schema_, field.source_id);
    if (transform.kind == TransformKind::kBucket) {
      stem += "_bucket";
    } else if (transform.kind == TransformKind::kTruncate) {
      stem += "_trunc";
    } else if (transform.kind != TransformKind::kIdentity) {
      stem += "_" + transform.Name();
    }
    std::string name = stem;
    for (int n = transform.width > 0 ? transform.width : 2; IsTaken(name, field); n = n % 1'000'000'000 + 1)
      name = fmt::format("{}_{}", stem, n);
    return name;
  }

  /// Readers put the fields of all of a table's specs in one struct, so a name stays with its id for ever.
  bool IsTaken(const std::string& name, const PartitionField& field) const {
    const Field* column = schema_.FindByPath(name);
    const bool is_own_column = column != nullptr && column->id == field.source_id &&
                               field.transform.kind == TransformKind::kIdentity;
    return (column != nullptr && !is_own_column) ||
           std::ranges::any_of(known_, [&](const PartitionField& known) {
             return known.field_id != field.field_id && EqualsIgnoreCase(known.name, name);
           });
  }

  const Schema& schema_;
  std::vector<PartitionField> known_;
  int last_id_;
};

}  // namespace

PartitionSpec FirstSpec(const Schema& schema, std::vector<PartitionField> fields) {
  return {.fields = SpecBuilder(schema, {}, kFirstPartitionFieldId - 1).Build(std::move(fields))};
}

bool SetPartitioning(TableMetadata& table, std::vector<PartitionField> fields) {
  SpecBuilder builder(table.schema(), table.specs, table.last_partition_id);
  PartitionSpec next{.fields = builder.Build(std::move(fields))};
  table.last_partition_id = builder.last_id();
  const auto same = [](const PartitionField& a, const PartitionField& b) {
    return a.field_id == b.field_id && a.name == b.name && SameValues(a, b);
  };
  for (const PartitionSpec& spec : table.specs) {
    if (std::ranges::equal(spec.fields, next.fields, same))
      return std::exchange(table.default_spec_id, spec.id) != spec.id;
    next.id = std::max(next.id, spec.id + 1);
  }
  table.default_spec_id = next.id;
  table.specs.push_back(std::move(next));
  return true;
}

}  // namespace tarn::iceberg
