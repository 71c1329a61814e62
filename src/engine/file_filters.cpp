#include "engine/file_filters.h"

#include <algorithm>
#include <duckdb/common/type_visitor.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/filter/conjunction_filter.hpp>
#include <duckdb/planner/filter/constant_filter.hpp>
#include <duckdb/planner/filter/expression_filter.hpp>
#include <duckdb/planner/filter/optional_filter.hpp>
#include <duckdb/planner/filter/struct_filter.hpp>

#include "engine/file_columns.h"
#include "engine/once_per_value.h"

namespace tarn::engine {
namespace {

using duckdb::MultiFileColumnDefinition;
using duckdb::TableFilter;
using duckdb::TableFilterType;

/// Without the hints of joins and of ORDER BY, which the plan checks again. Null if nothing is left.
duckdb::unique_ptr<TableFilter> RequiredPart(const TableFilter& filter) {
  if (filter.filter_type == TableFilterType::OPTIONAL_FILTER ||
      filter.filter_type == TableFilterType::BLOOM_FILTER) {
    return nullptr;
  }
  if (filter.filter_type != TableFilterType::CONJUNCTION_AND) return filter.Copy();
  auto required = duckdb::make_uniq<duckdb::ConjunctionAndFilter>();
  for (const auto& child : filter.Cast<duckdb::ConjunctionAndFilter>().child_filters) {
    if (auto part = RequiredPart(*child)) required->child_filters.push_back(std::move(part));
  }
  if (required->child_filters.empty()) return nullptr;
  return required;
}

/// Whether a hint holds IS [NOT] DISTINCT FROM, for which DuckDB's check of a row group forgets its NULLs.
bool Misleads(const TableFilter& filter) {
  using enum TableFilterType;
  const auto any = [](const duckdb::ConjunctionFilter& parts) {
    return std::ranges::any_of(parts.child_filters, [](const auto& part) { return Misleads(*part); });
  };
  switch (filter.filter_type) {
    case CONJUNCTION_AND:
      return any(filter.Cast<duckdb::ConjunctionAndFilter>());
    case CONJUNCTION_OR:
      return any(filter.Cast<duckdb::ConjunctionOrFilter>());
    case OPTIONAL_FILTER: {
      const auto& child = filter.Cast<duckdb::OptionalFilter>().child_filter;
      return child && Misleads(*child);
    }
    case STRUCT_EXTRACT:
      return Misleads(*filter.Cast<duckdb::StructFilter>().child_filter);
    case CONSTANT_COMPARISON: {
      const duckdb::ExpressionType type = filter.Cast<duckdb::ConstantFilter>().comparison_type;
      return type == duckdb::ExpressionType::COMPARE_DISTINCT_FROM ||
             type == duckdb::ExpressionType::COMPARE_NOT_DISTINCT_FROM;
    }
    default:
      return false;
  }
}

duckdb::unique_ptr<TableFilter> Trusted(const TableFilter& filter) {
  return Misleads(filter) ? RequiredPart(filter) : filter.Copy();
}

/// Has a condition run for each distinct value, and a join's range of texts for each row group. Testing each
/// row by that range takes longer than the join does.
void SpareRows(duckdb::unique_ptr<TableFilter>& filter) {
  if (filter->filter_type == TableFilterType::CONJUNCTION_AND) {
    for (auto& part : filter->Cast<duckdb::ConjunctionAndFilter>().child_filters) SpareRows(part);
  } else if (filter->filter_type == TableFilterType::EXPRESSION_FILTER) {
    TestOncePerValue(filter->Cast<duckdb::ExpressionFilter>().expr);
  } else if (filter->filter_type == TableFilterType::OPTIONAL_FILTER) {
    auto& hint = filter->Cast<duckdb::OptionalFilter>().child_filter;
    if (hint && hint->filter_type == TableFilterType::CONSTANT_COMPARISON &&
        hint->Cast<duckdb::ConstantFilter>().constant.type().id() == duckdb::LogicalTypeId::VARCHAR)
      filter = duckdb::make_uniq<duckdb::OptionalFilter>(std::move(hint));
  }
}

duckdb::unique_ptr<TableFilter> Adapt(const TableFilter& filter, const MultiFileColumnDefinition& column,
                                      const duckdb::vector<MultiFileColumnDefinition>& file_columns) {
  const std::optional<std::size_t> place = PlaceOf(column, file_columns);
  if (place && SameColumn(file_columns[*place], column)) return Trusted(filter);
  auto required = RequiredPart(filter);
  // DuckDB casts a filter's constant to the file's type, which would round a double to a float.
  if (!required ||
      (place && !duckdb::TypeVisitor::Contains(file_columns[*place].type, duckdb::LogicalTypeId::FLOAT)))
    return required;
  return duckdb::make_uniq<duckdb::ExpressionFilter>(
      required->ToExpression(duckdb::BoundReferenceExpression(column.type, 0)));
}

}  // namespace

duckdb::TableFilterSet FiltersForFile(const duckdb::TableFilterSet& filters,
                                      const duckdb::vector<duckdb::ColumnIndex>& scanned,
                                      const duckdb::vector<MultiFileColumnDefinition>& table_columns,
                                      const duckdb::vector<MultiFileColumnDefinition>& file_columns) {
  duckdb::TableFilterSet result;
  for (const auto& [position, filter] : filters.filters) {
    const duckdb::ColumnIndex& column = scanned[position];
    auto adapted = column.IsVirtualColumn()
                       ? Trusted(*filter)
                       : Adapt(*filter, table_columns[column.GetPrimaryIndex()], file_columns);
    if (!adapted) continue;
    SpareRows(adapted);
    result.filters.emplace(position, std::move(adapted));
  }
  return result;
}

}  // namespace tarn::engine
