#include "detect/sql/bound_rule.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/optimizer/optimizer.hpp>
#include <duckdb/parser/expression/comparison_expression.hpp>
#include <duckdb/parser/keyword_helper.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <duckdb/parser/tableref/basetableref.hpp>
#include <duckdb/parser/tableref/column_data_ref.hpp>
#include <duckdb/parser/tableref/joinref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <duckdb/planner/planner.hpp>
#include <ranges>

#include "base/text.h"
#include "detect/sql/batching.h"
#include "detect/sql/table_uses.h"
#include "engine/chosen_files.h"
#include "engine/errors.h"
#include "query/access/gate.h"
#include "query/athena/tree.h"
#include "query/define/binding.h"
#include "query/lake_catalog.h"
#include "query/ocsf/columns.h"
#include "query/ocsf/members.h"
#include "query/parse.h"
#include "query/write/rows.h"

namespace tarn::detect {
namespace {

using duckdb::BaseTableRef;
using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using duckdb::SelectNode;
using duckdb::SelectStatement;
using engine::Query;
using engine::Source;
using Path = std::vector<std::string>;

constexpr const char* kUid = "metadata.uid";

bool IsNamed(const duckdb::TableRef& table, const std::string& name) {
  const auto* named = dynamic_cast<const BaseTableRef*>(&table);
  return named != nullptr && named->schema_name.empty() && EqualsIgnoreCase(named->table_name, name);
}

class Substitution final : public query::athena::Walker {
 public:
  Substitution(std::string name, std::function<Source()> relation)
      : name_(std::move(name)), relation_(std::move(relation)) {}

  std::size_t count = 0;

 private:
  using Walker::Leave;

  void Leave(Source& table) override {
    if (!IsNamed(*table, name_) || IsWithName(name_)) return;
    if (table->sample || table->Cast<BaseTableRef>().at_clause)
      throw Error(ErrorCode::kInvalidConfig, name_ + " has no samples and no earlier versions");
    Source relation = relation_();
    relation->alias = table->alias.empty() ? name_ : table->alias;
    relation->column_name_alias = table->column_name_alias;
    table = std::move(relation);
    ++count;
  }

  std::string name_;
  std::function<Source()> relation_;
};

Query CopyOf(const SelectStatement& query) {
  return duckdb::unique_ptr_cast<duckdb::SQLStatement, SelectStatement>(query.Copy());
}

Query AllOf(Source from, engine::Expression where = nullptr) {
  return engine::Select(engine::ListOf(engine::AllColumns()), std::move(from), std::move(where));
}

Source EventsOf(const EventSource& source, bool chosen) {
  if (!source.view) return chosen ? ChosenRows() : TableNamed(source.table);
  auto own = duckdb::make_uniq<duckdb::ComparisonExpression>(
      duckdb::ExpressionType::COMPARE_EQUAL, engine::ColumnOf(source.view->table, query::ocsf::kSourceTable),
      engine::Constant(duckdb::Value(source.table.table)));
  return engine::Subquery(AllOf(TableNamed(*source.view), std::move(own)), kNewEvents);
}

std::optional<std::size_t> FindName(const std::vector<std::string>& names, const std::string& name) {
  const auto found = std::ranges::find_if(names, [&](auto& each) { return EqualsIgnoreCase(each, name); });
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

/// Null unless the path is a column, or a field of structs.
const LogicalType* TypeAt(const query::ResultColumns& columns, const Path& path) {
  const std::optional<std::size_t> column = path.empty() ? std::nullopt : FindName(columns.names, path[0]);
  const LogicalType* type = column ? &columns.types[*column] : nullptr;
  for (std::size_t depth = 1; type != nullptr && depth < path.size(); ++depth) {
    if (type->id() != LogicalTypeId::STRUCT) return nullptr;
    const auto& members = duckdb::StructType::GetChildTypes(*type);
    const auto member = query::ocsf::FindField(members, path[depth]);
    type = member ? &members[*member].second : nullptr;
  }
  return type;
}

/// The list of the SELECT that names a query's columns.
class SelectList {
 public:
  SelectList(SelectStatement& query, const query::ResultColumns& events) : events_(events) {
    duckdb::QueryNode* node = query.node.get();
    while (auto* operation = dynamic_cast<duckdb::SetOperationNode*>(node))
      node = operation->children[0].get();
    select_ = dynamic_cast<SelectNode*>(node);
    if (select_ == nullptr) return;
    FindAliases(*select_->from_table);
    if (node != query.node.get() || node->cte_map.map.contains(kNewEvents)) events_alias_.clear();
    for (engine::Expression& item : select_->select_list) Name(*item);
  }

  /// Adds a field of the events, if the list is over them directly and they have it.
  bool Add(const std::string& name) {
    Path path;
    for (const auto part : std::views::split(name, '.')) path.emplace_back(part.begin(), part.end());
    if (events_alias_.empty() || TypeAt(events_, path) == nullptr) return false;
    duckdb::vector<std::string> qualified{events_alias_};
    qualified.insert(qualified.end(), path.begin(), path.end());
    Name(*select_->select_list.emplace_back(
        engine::Named(name, duckdb::make_uniq<duckdb::ColumnRefExpression>(std::move(qualified)))));
    return true;
  }

  /// By name in lower case, the expressions of the columns that are plain fields of the events.
  std::map<std::string, std::string> copied;

 private:
  void FindAliases(const duckdb::TableRef& table) {
    if (const auto* join = dynamic_cast<const duckdb::JoinRef*>(&table)) {
      FindAliases(*join->left);
      return FindAliases(*join->right);
    }
    const auto* named = dynamic_cast<const BaseTableRef*>(&table);
    aliases_.push_back(table.alias.empty() && named != nullptr ? named->table_name : table.alias);
    if (IsNamed(table, kNewEvents) && table.column_name_alias.empty()) events_alias_ = aliases_.back();
  }

  /// DuckDB would call both src_endpoint.ip and dst_endpoint.ip `ip`.
  void Name(duckdb::ParsedExpression& item) {
    const auto* column = dynamic_cast<const duckdb::ColumnRefExpression*>(&item);
    if (column == nullptr) return;
    Path path = column->column_names;
    bool of_events = !events_alias_.empty();
    if (path.size() > 1 && FindName(aliases_, path[0])) {
      of_events = EqualsIgnoreCase(path[0], events_alias_);
      path.erase(path.begin());
    }
    if (item.GetAlias().empty()) item.SetAlias(fmt::format("{}", fmt::join(path, ".")));
    const LogicalType* type = of_events ? TypeAt(events_, path) : nullptr;
    if (type == nullptr || (type->id() != LogicalTypeId::VARCHAR && !type->IsIntegral())) return;
    for (std::string& name : path) name = duckdb::KeywordHelper::WriteOptionallyQuoted(name);
    copied[ToLower(item.GetAlias())] =
        fmt::format(fmt::runtime(type->IsIntegral() ? "CAST({} AS VARCHAR)" : "{}"), fmt::join(path, "."));
  }

  const query::ResultColumns& events_;
  SelectNode* select_ = nullptr;
  std::vector<std::string> aliases_;
  std::string events_alias_;
};

std::size_t PlaceOfTime(const query::ResultColumns& columns) {
  const std::optional<std::size_t> place = FindName(columns.names, "ts");
  const LogicalTypeId type = place ? columns.types[*place].id() : LogicalTypeId::INVALID;
  if (!place || (type != LogicalTypeId::TIMESTAMP_TZ && type != LogicalTypeId::TIMESTAMP))
    throw Error(ErrorCode::kInvalidConfig, "its query must give the event's time as a column `ts`");
  return *place;
}

/// Whether it names `$path` or a metadata table, or reads an earlier version: the audit log's notes of
/// columns do not tell those.
bool ReadsMoreThanColumns(SelectStatement& query) {
  struct Search final : query::athena::Walker {
    using Walker::Leave;
    void Leave(Source& table) override {
      if (const auto* named = dynamic_cast<const BaseTableRef*>(table.get()))
        found |= named->at_clause || named->table_name.find('$') != std::string::npos;
    }
    void Leave(engine::Expression& expression) override {
      if (const auto* column = dynamic_cast<const duckdb::ColumnRefExpression*>(expression.get()))
        found |= column->GetColumnName().starts_with('$');
    }
    bool found = false;
  } search;
  search.Walk(query);
  return search.found;
}

}  // namespace

std::vector<EventSource> FindSources(query::StatementContext& context, const SqlRule& rule) {
  std::vector<EventSource> sources;
  const catalog::Warehouse* warehouse = query::LakeView::Of(context.duckdb()).warehouse();
  if (warehouse == nullptr) return sources;
  for (const Path& path : rule.tables) {
    const catalog::TableName name = context.Qualify(path);
    const auto record = warehouse->catalog().FindTable(name);
    if (record && context.guard().Knows(*record)) {
      if (record->kind != catalog::TableKind::kIceberg) {
        throw Error(ErrorCode::kInvalidConfig, record->name.ToString() + " has no commits to follow",
                    Hint{"`table` names Iceberg tables or a view in `ocsf`; the query may join any other"});
      }
      sources.push_back({record->name});
    } else if (const query::ocsf::ClassView* view = query::ocsf::FindView(name)) {
      const std::scoped_lock lock(query::Gate::Of(context.duckdb()).mutex);
      for (const auto& member : OpenMembers(context.duckdb(), *view, query::ocsf::Unreadable::kFails))
        sources.push_back({{query::kDefaultDatabase, member.table->name}, name});
    }
  }
  std::set<std::string> seen;
  for (const EventSource& source : sources) {
    if (!seen.insert(source.table.ToString()).second)
      throw Error(ErrorCode::kInvalidConfig, "`table` takes in " + source.table.ToString() + " twice");
  }
  return sources;
}

std::size_t Substitute(SelectStatement& query, const std::string& name,
                       const std::function<Source()>& relation) {
  Substitution substitution(name, relation);
  substitution.Walk(query);
  return substitution.count;
}

Query Verbatim(const std::string& sql) {
  return duckdb::unique_ptr_cast<duckdb::SQLStatement, SelectStatement>(query::ParseVerbatim(sql));
}

Source TableNamed(const catalog::TableName& name) {
  auto table = duckdb::make_uniq<BaseTableRef>();
  table->catalog_name = query::kCatalogName;
  table->schema_name = name.database;
  table->table_name = name.table;
  return table;
}

Source ChosenRows() {
  auto scan = duckdb::make_uniq<duckdb::TableFunctionRef>();
  scan->function = engine::Call(engine::kChosenFilesScan, engine::Expressions());
  return scan;
}

Source CollectedRows(duckdb::shared_ptr<duckdb::ColumnDataCollection> rows,
                     duckdb::vector<std::string> names) {
  Source scan = duckdb::make_uniq<duckdb::ColumnDataRef>(std::move(rows), std::move(names));
  scan->alias = "collected";
  return engine::Subquery(AllOf(std::move(scan)), "collected");
}

BoundRule::BoundRule(query::StatementContext& context, const Rule& rule, const SqlRule& spec,
                     const std::vector<EventSource>& sources)
    : context_(context), spec_(spec) {
  std::vector<std::string> wanted = rule.carried_fields;
  wanted.insert(wanted.end(), spec.by.begin(), spec.by.end());
  if (!spec.measured.empty()) wanted.push_back(spec.measured);
  for (const EventSource& source : sources) engine::CallDuckDb([&] { Bind(source, wanted); });
  layout_.fields = fields_.size();
  for (const std::string& key : spec.by) layout_.by.push_back(PlaceOf(key));
  if (!spec.measured.empty()) layout_.measured = PlaceOf(spec.measured);
  for (const std::string& field : rule.carried_fields) fields_[PlaceOf(field)] = field;

  for (const auto& [table, view] : sources) {
    if (!lookups_.contains(table.ToString())) continue;
    // A view's member can be narrowed to its new files only throughout a query.
    if (view) {
      throw Error(
          ErrorCode::kInvalidConfig,
          fmt::format("its query also reads {}, which is part of {}", table.ToString(), view->ToString()),
          Hint{"name the log tables themselves in `table`"});
    }
    caveats_.insert(fmt::format("its query also reads {}, which lacks live the events that arrive later",
                                table.ToString()));
  }
}

std::size_t BoundRule::PlaceOf(const std::string& field) const {
  if (const std::optional<std::size_t> place = FindName(fields_, field)) return *place;
  throw Error(ErrorCode::kInvalidConfig,
              fmt::format("its query gives no field {:?}, only [{}]", field, fmt::join(fields_, ", ")));
}

void BoundRule::Bind(const EventSource& source, const std::vector<std::string>& wanted) {
  duckdb::ClientContext& client = context_.duckdb();
  const query::ResultColumns events = query::ColumnsOf(client, *AllOf(EventsOf(source, false))->node);
  if (spec_.learn && !FindName(events.names, "ts"))
    throw Error(ErrorCode::kInvalidConfig, "`learn` needs a column `ts` in " + source.table.ToString());
  Part part{.source = source, .query = query::ParseQuery(spec_.sql)};
  SelectList list(*part.query, events);

  // Over an empty stand-in, whatever else it looks up is a lookup.
  const auto none = duckdb::make_shared_ptr<duckdb::ColumnDataCollection>(
      duckdb::Allocator::DefaultAllocator(),
      duckdb::vector<LogicalType>(events.types.begin(), events.types.end()));
  std::size_t readings = 0;
  duckdb::BoundStatement bound;
  const auto bind = [&] {
    const Query trial = CopyOf(*part.query);
    readings = Substitute(*trial, kNewEvents,
                          [&] { return CollectedRows(none, {events.names.begin(), events.names.end()}); });
    if (readings == 0) throw Error(ErrorCode::kInvalidConfig, "its query must read FROM new_events");
    bound = query::BindQuery(context_, *trial);
  };
  for (const TableUse& use : UsesOf(context_, bind)) lookups_.insert(use.name);
  if (RequireRowByRow(*bound.plan, readings))
    caveats_.insert("its query depends on the clock or on chance, so a backtest can differ");

  std::vector<std::string> names = bound.names;
  for (const std::string& name : wanted) {
    if (!FindName(names, name) && list.Add(name)) names.push_back(name);
  }
  const std::size_t shown = names.size();
  if (!FindName(names, kUid)) list.Add(kUid);
  bind();
  const query::ResultColumns columns{bound.names, bound.types};
  const auto text = [&](std::size_t i) {
    return fmt::format(fmt::runtime(columns.types[i].IsNested() ? "to_json(x{})::VARCHAR" : "x{}::VARCHAR"),
                       i);
  };
  const std::size_t time = PlaceOfTime(columns);
  const std::optional<std::size_t> uid = FindName(columns.names, kUid);
  part.width = columns.names.size();
  part.projection = fmt::format("{}::INTEGER AS origin, x{}::TIMESTAMPTZ AS ts, {} AS uid", parts_.size(),
                                time, uid ? text(*uid) : "NULL::VARCHAR");
  std::vector<std::string> fields;
  for (std::size_t i = 0; i < shown; ++i) {
    if (FindName(names, names[i]) != i)
      throw Error(ErrorCode::kInvalidConfig, fmt::format("its query gives two columns named {:?}", names[i]));
    if (i == time) continue;
    part.projection += fmt::format(", {} AS c{}", text(i), fields.size());
    fields.push_back(names[i]);
  }
  if (!parts_.empty() && fields != fields_) {
    throw Error(ErrorCode::kInvalidConfig,
                fmt::format("its query gives other columns for {} than for {}", source.table.ToString(),
                            parts_[0].source.table.ToString()));
  }
  fields_ = std::move(fields);
  if (!source.view) part.columns = std::move(list.copied);
  parts_.push_back(std::move(part));
}

Query BoundRule::Rows(std::size_t part, bool chosen) const {
  const Part& own = parts_.at(part);
  Query rows = CopyOf(*own.query);
  Substitute(*rows, kNewEvents, [&] { return EventsOf(own.source, chosen); });
  duckdb::vector<std::string> names;
  for (std::size_t i = 0; i < own.width; ++i) names.push_back(fmt::format("x{}", i));
  Query projected = Verbatim(fmt::format("SELECT {} FROM tarn_own", own.projection));
  projected->node->Cast<SelectNode>().from_table = engine::Subquery(std::move(rows), "own", std::move(names));
  // Leaves out NULL and infinity, with no function on `ts` that would be warned of as pruning nothing.
  Query timed = Verbatim("SELECT * FROM tarn_own WHERE ts BETWEEN '0001-01-01' AND '9999-12-31'");
  timed->node->Cast<SelectNode>().from_table = engine::Subquery(std::move(projected), "projected");
  return timed;
}

Source BoundRule::StoredRows() const {
  if (parts_.size() == 1) return engine::Subquery(Rows(0, false), kStoredRows);
  auto all = duckdb::make_uniq<duckdb::SetOperationNode>();
  all->setop_type = duckdb::SetOperationType::UNION;
  all->setop_all = true;
  for (std::size_t i = 0; i < parts_.size(); ++i) all->children.push_back(std::move(Rows(i, false)->node));
  Query united = duckdb::make_uniq<SelectStatement>();
  united->node = std::move(all);
  return engine::Subquery(std::move(united), kStoredRows);
}

void BoundRule::FindUses() {
  duckdb::ClientContext& client = context_.duckdb();
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    Part& part = parts_[i];
    const auto plan = [&] {
      client.RunFunctionInTransaction([&] {
        duckdb::Planner planner(client);
        planner.CreatePlan(Rows(i, false));
        if (!planner.plan) throw duckdb::BinderException("a rule's query can have no parameters");
        duckdb::Optimizer(*planner.binder, client).Optimize(std::move(planner.plan));
      });
    };
    const bool whole = ReadsMoreThanColumns(*part.query);
    for (TableUse& use : engine::CallDuckDb([&] { return UsesOf(context_, plan); })) {
      use.whole |= whole;
      if (use.name == part.source.table.ToString()) {
        part.use = std::make_shared<const TableUse>(std::move(use));
      } else if (lookups_.contains(use.name) || !use.field_ids.empty() || !part.source.view) {
        part.also_read.push_back(std::make_shared<const TableUse>(std::move(use)));
      }
    }
    if (!part.use) throw Error(ErrorCode::kNotFound, part.source.table.ToString() + " was dropped meanwhile");
  }
  if (spec_.form == SqlRule::Form::kEveryRow) return;
  // A window takes in the events of all the tables.
  for (Part& part : parts_) {
    for (const Part& other : parts_) {
      if (&other != &part) part.also_read.push_back(other.use);
    }
  }
}

}  // namespace tarn::detect
