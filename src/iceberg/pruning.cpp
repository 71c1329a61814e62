#include "iceberg/pruning.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "base/error.h"

namespace tarn::iceberg {
namespace {

using Op = Predicate::Op;

/// What a column may hold in some set of rows. The defaults say that nothing is known.
struct Range {
  bool nulls = true;
  bool nans = true;
  bool values = true;  ///< Those that are neither null nor NaN, which the bounds enclose.
  Literal lower;       ///< Null if unknown. A truncated bound still encloses the values.
  Literal upper;
};

bool IsFloating(const Type& type) { return type.id == TypeId::kFloat || type.id == TypeId::kDouble; }

bool IsLeaf(Op op) { return op != Op::kTrue && op != Op::kFalse && op != Op::kAnd && op != Op::kOr; }

void SetBounds(const std::optional<std::string>& lower, const std::optional<std::string>& upper,
               const Type& type, Range& range) {
  if (lower) range.lower = DeserializeLiteral(*lower, type);
  if (upper) range.upper = DeserializeLiteral(*upper, type);
  // Old writers let NaN into bounds, and some order UUIDs as signed numbers.
  if (IsNan(range.lower) || IsNan(range.upper) || Compare(range.lower, range.upper) > 0) {
    range.lower = Literal();
    range.upper = Literal();
  }
}

Range RangeOf(const Literal& value) {
  return {.nulls = IsNull(value),
          .nans = IsNan(value),
          .values = !IsNull(value) && !IsNan(value),
          .lower = value,
          .upper = value};
}

Range RangeOf(const PartitionSummary& summary, const Type& type) {
  Range range{.nulls = summary.contains_null,
              .nans = IsFloating(type) && summary.contains_nan.value_or(true)};
  // Bounds are absent if all is null or NaN. If nothing is, the writer has just left them out.
  range.values = summary.lower_bound || summary.upper_bound || !(range.nulls || range.nans);
  SetBounds(summary.lower_bound, summary.upper_bound, type, range);
  return range;
}

Range RangeOf(const DataFile& file, int field_id, const Type& type) {
  Range range{.nans = IsFloating(type)};
  const auto column = std::ranges::lower_bound(file.metrics, field_id, {}, &ColumnMetrics::field_id);
  // Without metrics we cannot tell a column that the file lacks from one that the writer did not measure.
  if (column == file.metrics.end() || column->field_id != field_id) return range;
  // Some writers do not count the rows in which a struct above the column is null.
  range.nulls =
      column->null_count != 0 || column->value_count.value_or(file.record_count) != file.record_count;
  range.nans = range.nans && column->nan_count != 0;
  if (column->value_count && column->null_count) {
    const Int128 present = Int128{*column->value_count} - *column->null_count;
    range.nans = range.nans && present != 0;
    range.values = present != column->nan_count.value_or(0);
  }
  SetBounds(column->lower_bound, column->upper_bound, type, range);
  return range;
}

bool MightStartWith(const Range& range, const std::string& prefix) {
  const auto* lower = std::get_if<std::string>(&range.lower);
  const auto* upper = std::get_if<std::string>(&range.upper);
  return (lower == nullptr || lower->compare(0, prefix.size(), prefix) <= 0) &&
         (upper == nullptr || *upper >= prefix);
}

/// Whether a value within the bounds might satisfy `op`. An unknown bound is unordered and rules out nothing.
bool BoundsMightMatch(Op op, const Literal& literal, const Range& range) {
  if (IsNan(literal)) return op == Op::kLess || op == Op::kLessEqual || op == Op::kNotEqual;
  const std::partial_ordering lower = Compare(range.lower, literal);
  const std::partial_ordering upper = Compare(range.upper, literal);
  switch (op) {
    case Op::kLess:
      return !std::is_gteq(lower);
    case Op::kLessEqual:
      return !std::is_gt(lower);
    case Op::kGreater:
      return !std::is_lteq(upper);
    case Op::kGreaterEqual:
      return !std::is_lt(upper);
    case Op::kNotEqual:
      return !std::is_eq(lower) || !std::is_eq(upper);
    case Op::kStartsWith: {
      const auto* prefix = std::get_if<std::string>(&literal);
      return prefix == nullptr || MightStartWith(range, *prefix);
    }
    default:
      return !std::is_gt(lower) && !std::is_lt(upper);
  }
}

/// NaN equals itself and is greater than every other number.
bool NanMatches(Op op, const Literal& literal) {
  if (op == Op::kGreaterEqual) return true;
  if (op == Op::kGreater || op == Op::kNotEqual) return !IsNan(literal);
  return op != Op::kLess && IsNan(literal);
}

bool LeafMightMatch(const Predicate& leaf, const Range& range) {
  if (leaf.op == Op::kIsNull) return range.nulls;
  if (leaf.op == Op::kNotNull) return range.values || range.nans;
  if (leaf.op != Op::kIn && leaf.values.size() != 1) return true;
  return std::ranges::any_of(leaf.values, [&](const Literal& literal) {
    return (range.values && BoundsMightMatch(leaf.op, literal, range)) ||
           (range.nans && NanMatches(leaf.op, literal));
  });
}

template <typename FindRange>
bool Evaluate(const Predicate& predicate, const FindRange& range_of) {
  const auto child_might_match = [&](const Predicate& child) { return Evaluate(child, range_of); };
  switch (predicate.op) {
    case Op::kTrue:
      return true;
    case Op::kFalse:
      return false;
    case Op::kAnd:
      return std::ranges::all_of(predicate.children, child_might_match);
    case Op::kOr:
      return std::ranges::any_of(predicate.children, child_might_match);
    default:
      return LeafMightMatch(predicate, range_of(predicate.field_id));
  }
}

/// The next value up or down, where the type has one. It makes "before 13:00" exclude the hour 13.
Literal Step(const Literal& value, int step) {
  if (const auto* decimal = std::get_if<Int128>(&value)) return *decimal + step;
  const auto* number = std::get_if<std::int64_t>(&value);
  std::int64_t next = 0;
  if (number == nullptr || __builtin_add_overflow(*number, step, &next)) return value;
  return next;
}

/// Whether `value` is of the kind that a column of this type holds.
bool Suits(const Literal& value, const Type& type) {
  switch (type.id) {
    case TypeId::kDecimal:
      return std::holds_alternative<Int128>(value);
    case TypeId::kString:
    case TypeId::kUuid:
    case TypeId::kFixed:
    case TypeId::kBinary:
      return std::holds_alternative<std::string>(value);
    default:
      return std::holds_alternative<std::int64_t>(value);
  }
}

/// The inclusive projection of one leaf through one transform.
Predicate ProjectLeaf(Predicate leaf, const Transform& transform, const Type& source) {
  if (transform.kind == TransformKind::kVoid || !transform.Accepts(source)) return {};
  if (transform.kind == TransformKind::kIdentity || leaf.op == Op::kIsNull || leaf.op == Op::kNotNull)
    return leaf;
  const bool equality = leaf.op == Op::kEqual || leaf.op == Op::kIn;
  if (leaf.op == Op::kNotEqual || (transform.kind == TransformKind::kBucket && !equality)) return {};

  int step = 0;
  if (leaf.op == Op::kLess || leaf.op == Op::kGreater) {
    step = leaf.op == Op::kLess ? -1 : 1;
    leaf.op = leaf.op == Op::kLess ? Op::kLessEqual : Op::kGreaterEqual;
  }
  for (Literal& value : leaf.values) {
    if (!Suits(value, source)) return {};
    try {
      value = transform.Apply(Step(value, step), source);
    } catch (const Error&) {
      return {};  // The literal is too near the end of its type's range to have a partition.
    }
  }
  return leaf;
}

}  // namespace

Pruner::Pruner(const TableMetadata& table, const Predicate& filter) : filter_(filter) {
  FindColumns(table, filter);
  for (const PartitionSpec& spec : table.specs) {
    projections_[spec.id] = {Project(filter, spec), table.PartitionTypes(spec)};
  }
}

void Pruner::FindColumns(const TableMetadata& table, const Predicate& predicate) {
  for (const Predicate& child : predicate.children) FindColumns(table, child);
  if (!IsLeaf(predicate.op)) return;
  if (const Field* field = table.schema().FindScalar(predicate.field_id)) columns_[field->id] = &field->type;
}

Predicate Pruner::Project(const Predicate& predicate, const PartitionSpec& spec) const {
  if (!IsLeaf(predicate.op)) {
    Predicate projected{.op = predicate.op};
    for (const Predicate& child : predicate.children) projected.children.push_back(Project(child, spec));
    return projected;
  }
  Predicate all{.op = Op::kAnd};
  const auto column = columns_.find(predicate.field_id);
  for (std::size_t i = 0; i < spec.fields.size() && column != columns_.end(); ++i) {
    if (spec.fields[i].source_id != predicate.field_id) continue;
    all.children.push_back(ProjectLeaf(predicate, spec.fields[i].transform, *column->second));
    all.children.back().field_id = static_cast<int>(i);
  }
  return all;
}

std::vector<int> Pruner::field_ids() const {
  std::vector<int> ids;
  ids.reserve(columns_.size());
  for (const auto& [id, type] : columns_) ids.push_back(id);
  return ids;
}

bool Pruner::MightMatch(const ManifestFile& manifest) const {
  const auto found = projections_.find(manifest.spec_id);
  if (found == projections_.end()) return true;
  const Projection& projection = found->second;
  return Evaluate(projection.filter, [&](std::size_t position) {
    if (manifest.partitions.size() != projection.types.size()) return Range();
    return RangeOf(manifest.partitions[position], projection.types[position]);
  });
}

bool Pruner::MightMatch(const DataFile& file) const {
  const auto partition_range = [&](std::size_t position) { return RangeOf(file.partition.at(position)); };
  const auto column_range = [&](int field_id) {
    const auto column = columns_.find(field_id);
    return column == columns_.end() ? Range() : RangeOf(file, field_id, *column->second);
  };
  return file.record_count != 0 && Evaluate(projections_.at(file.spec_id).filter, partition_range) &&
         Evaluate(filter_, column_range);
}

}  // namespace tarn::iceberg
