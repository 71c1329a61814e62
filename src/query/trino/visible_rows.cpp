#include "query/trino/visible_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <set>

#include "base/sql_text.h"
#include "query/access/cells.h"
#include "query/trino/expressions.h"
#include "query/trino/text.h"
#include "query/trino/unfit.h"

namespace tarn::query::trino {
namespace {

using duckdb::ColumnIndex;
using Indexes = duckdb::vector<ColumnIndex>;

bool IsStruct(const SourceField& field) { return field.field->type.id == iceberg::TypeId::kStruct; }

void AddNeeded(const Reading& reading, const SourceField* parent, const Indexes& read,
               std::set<int>& needed) {
  const std::vector<SourceField> visible = VisibleFields(reading, parent);
  for (const ColumnIndex& index : read) {
    if (index.IsVirtualColumn()) continue;
    const SourceField& field = visible.at(index.GetPrimaryIndex());
    if (index.HasChildren() && IsStruct(field)) {
      AddNeeded(reading, &field, index.GetChildIndexes(), needed);
    } else {
      needed.insert(field.field->id);
    }
  }
}

/// The reverse. `needed` has the ids of the fields that are needed whole.
Indexes IndexesOf(const Reading& reading, const SourceField* parent, const std::set<int>& needed) {
  Indexes indexes;
  const std::vector<SourceField> visible = VisibleFields(reading, parent);
  for (std::size_t i = 0; i < visible.size(); ++i) {
    if (needed.contains(visible[i].field->id)) {
      indexes.emplace_back(i);
    } else if (IsStruct(visible[i])) {
      Indexes members = IndexesOf(reading, &visible[i], needed);
      if (!members.empty()) indexes.emplace_back(i, std::move(members));
    }
  }
  return indexes;
}

duckdb::vector<duckdb::ColumnBinding> BindingsFor(const Reading& reading) {
  duckdb::vector<duckdb::ColumnBinding> bindings;
  while (bindings.size() < reading.fields.size()) bindings.emplace_back(0, bindings.size());
  return bindings;
}

class VisibleRows {
 public:
  VisibleRows(duckdb::ClientContext& context, const Reading& reading)
      : context_(context),
        reading_(reading),
        binder_(duckdb::Binder::CreateBinder(context)),
        cells_(*binder_, reading, BindingsFor(reading)) {
    for (const iceberg::Field& field : reading.fields) stored_.push_back("t." + SqlIdentifier(field.name));
  }

  std::string Spell(const std::string& table, const std::vector<const duckdb::LogicalGet*>& scans) const {
    std::set<int> needed;
    std::vector<std::string> pruning;
    for (const duckdb::LogicalGet* scan : scans) {
      const GovernedScan* governed = AsGoverned(*scan);
      if (governed == nullptr) throw Unfit("the policy changed while it was planned");
      AddNeeded(governed->reading, nullptr, scan->GetColumnIds(), needed);
      for (const SourceField& field : governed->compared) needed.insert(field.field->id);
      pruning.push_back(Pruning(*governed));
    }
    const Cells::Bound rows = cells_.Rows();
    const std::string select = fmt::format("SELECT {} FROM {} t", Columns(needed, rows != nullptr), table);
    if (!rows) return "(" + select + ")";
    if (pruning.empty()) pruning.emplace_back("true");
    // Trino appends a caller's condition that reads no column to these. It stops at the first that is false,
    // though not at NULL, so with the last one no hidden row gets there and makes it fail.
    return fmt::format("({0} WHERE {1} AND coalesce({1}, false))", select,
                       fmt::format("({} AND ({}))", Sql(*rows), fmt::join(pruning, " OR ")));
  }

 private:
  std::string Sql(const duckdb::Expression& expression) const {
    return SpellBound(context_, expression, stored_);
  }

  std::string Columns(const std::set<int>& needed, bool hides_rows) const {
    const Indexes indexes = IndexesOf(reading_, nullptr, needed);
    std::vector<std::string> columns;
    for (const SourceField& column : VisibleFields(reading_)) {
      const auto index = std::ranges::find(indexes, columns.size(), &ColumnIndex::GetPrimaryIndex);
      std::string value = index == indexes.end()
                              ? fmt::format("CAST(NULL AS {})", SpellType(VisibleType(reading_, column)))
                              : Sql(*cells_.Shown(column, index->GetChildIndexes()));
      // Trino moves no condition below a value that chance has a part in. There the caller's would meet
      // hidden rows, and could tell of them by failing.
      if (hides_rows && index != indexes.end()) value = fmt::format("IF(random() < 2, {})", value);
      columns.push_back(value + " AS " + SqlIdentifier(column.name));
    }
    return fmt::format("{}", fmt::join(columns, ", "));
  }

  /// Those of the caller's conditions that are safe beside the filter's, where they skip files.
  std::string Pruning(const GovernedScan& scan) const {
    std::string conditions = "true";
    for (const Cells::Bound& taken : scan.conditions) {
      Cells::Bound condition = taken->Copy();
      duckdb::ExpressionIterator::VisitExpressionMutable<duckdb::BoundReferenceExpression>(
          condition, [&](duckdb::BoundReferenceExpression& field, Cells::Bound& place) {
            place = cells_.Stored(scan.compared.at(field.index));
          });
      try {
        conditions += " AND " + Sql(*condition);
      } catch (const Unfit&) {
        // The query itself still has it.
      }
    }
    return "(" + conditions + ")";
  }

  duckdb::ClientContext& context_;
  const Reading& reading_;
  duckdb::shared_ptr<duckdb::Binder> binder_;
  Cells cells_;
  std::vector<std::string> stored_;
};

}  // namespace

std::string SpellVisibleRows(duckdb::ClientContext& context, const Reading& reading, const std::string& table,
                             const std::vector<const duckdb::LogicalGet*>& scans) {
  return VisibleRows(context, reading).Spell(table, scans);
}

}  // namespace tarn::query::trino
