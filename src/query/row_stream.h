#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/result.h"

namespace tarn::query {

/// Gives a sink one result whose rows do not come from SQL. No column may be nested.
class RowStream {
 public:
  RowStream(ResultSink& sink, std::vector<Column> columns);

  /// Each cell as its column's ValueKind spells it.
  void Write(const std::vector<std::optional<std::string>>& cells);
  void End() { sink_.End(); }

 private:
  ResultSink& sink_;
  ResultHeader header_;
  ColumnData row_;
};

inline Column TextColumn(std::string name) { return {std::move(name), "VARCHAR"}; }
inline Column TimeColumn(std::string name) { return {std::move(name), "TIMESTAMP WITH TIME ZONE"}; }
inline Column CountColumn(std::string name) { return {std::move(name), "BIGINT", ValueKind::kNumber}; }
inline Column JsonColumn(std::string name) { return {std::move(name), "JSON", ValueKind::kJson}; }

}  // namespace tarn::query
