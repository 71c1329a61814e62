#pragma once

#include <algorithm>
#include <duckdb/common/multi_file/multi_file_list.hpp>
#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <optional>

#include "base/text.h"
#include "engine/scan_columns.h"
#include "iceberg/schema.h"

namespace tarn::engine {

/// Reads the columns and constants in the conditions of one scan.
struct ScanTerms {
  /// Null if it is a virtual column, or another scan's.
  const iceberg::Field* Column(const duckdb::BoundColumnRefExpression& column) const {
    if (column.depth != 0 || column.binding.table_index != scan.table_index) return nullptr;
    return ScanColumn(schema, scan.column_ids[column.binding.column_index]);
  }

  /// Null unless `parent` is a struct, and `key` is the name of one of its fields.
  const iceberg::Field* Member(const iceberg::Field* parent, const duckdb::Expression& key) const {
    if (parent == nullptr || parent->type.id != iceberg::TypeId::kStruct) return nullptr;
    const auto name = Constant(key);
    if (!name || name->IsNull() || name->type().id() != duckdb::LogicalTypeId::VARCHAR) return nullptr;
    const auto child = std::ranges::find_if(parent->type.fields, [&](const iceberg::Field& field) {
      return EqualsIgnoreCase(field.name, duckdb::StringValue::Get(*name));
    });
    return child == parent->type.fields.end() ? nullptr : &*child;
  }

  /// now() counts: it stands still within a statement.
  std::optional<duckdb::Value> Constant(const duckdb::Expression& expression) const {
    duckdb::Value value;
    if (!expression.IsFoldable() ||
        !duckdb::ExpressionExecutor::TryEvaluateScalar(context, expression, value)) {
      return std::nullopt;
    }
    return value;
  }

  duckdb::ClientContext& context;
  const iceberg::Schema& schema;
  const duckdb::MultiFilePushdownInfo& scan;
};

}  // namespace tarn::engine
