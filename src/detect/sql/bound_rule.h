#pragma once

#include <duckdb/common/types/column/column_data_collection.hpp>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "detect/match.h"
#include "detect/sql/windows.h"
#include "engine/syntax.h"

namespace tarn::detect {

/// One table whose rows are a rule's `new_events`.
struct EventSource {
  catalog::TableName table;
  /// The view in `ocsf` through which it is read.
  std::optional<catalog::TableName> view;
};

/// Those that exist, and that the caller knows of.
std::vector<EventSource> FindSources(query::StatementContext& context, const SqlRule& rule);

/// Puts a relation in the place of each table of that bare name. Returns how many there were.
std::size_t Substitute(duckdb::SelectStatement& query, const std::string& name,
                       const std::function<engine::Source()>& relation);

/// A query of our own, in DuckDB's dialect.
engine::Query Verbatim(const std::string& sql);

engine::Source TableNamed(const catalog::TableName& name);
/// The connection's engine::ChosenFiles.
engine::Source ChosenRows();
engine::Source CollectedRows(duckdb::shared_ptr<duckdb::ColumnDataCollection> rows,
                             duckdb::vector<std::string> names);

/// A SQL rule's query, fitted to the tables as one statement sees them.
class BoundRule {
 public:
  struct Part {
    EventSource source;
    engine::Query query;
    /// What makes RowLayout's columns of the query's, which it calls x0, x1, ...
    std::string projection;
    std::size_t width = 0;
    /// By field, in lower case. See EventField::column.
    std::map<std::string, std::string> columns;
    /// These two are set by FindUses().
    TableUsePtr use;
    std::vector<TableUsePtr> also_read;
  };

  /// Throws if the query does not bind, lacks a column that the rule names, or depends on batching.
  BoundRule(query::StatementContext& context, const Rule& rule, const SqlRule& spec,
            const std::vector<EventSource>& sources);

  void FindUses();

  /// The rows of one part as in windows.h: of its stored events, or of those in the connection's ChosenFiles.
  engine::Query Rows(std::size_t part, bool chosen) const;
  /// Those of the stored events of all parts.
  engine::Source StoredRows() const;

  const std::vector<Part>& parts() const { return parts_; }
  const std::vector<std::string>& fields() const { return fields_; }
  const RowLayout& layout() const { return layout_; }
  /// Why live matches could differ from a backtest's.
  const std::set<std::string>& caveats() const { return caveats_; }

 private:
  void Bind(const EventSource& source, const std::vector<std::string>& wanted);
  std::size_t PlaceOf(const std::string& field) const;

  query::StatementContext& context_;
  const SqlRule& spec_;
  std::vector<Part> parts_;
  std::vector<std::string> fields_;
  RowLayout layout_;
  /// The tables and views that the query reads besides `new_events`.
  std::set<std::string> lookups_;
  std::set<std::string> caveats_;
};

}  // namespace tarn::detect
