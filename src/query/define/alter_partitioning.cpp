#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "iceberg/spec_update.h"
#include "query/define/alteration.h"
#include "query/define/partitioning.h"

namespace tarn::query {
namespace {

using Fields = std::vector<iceberg::PartitionField>;

/// By its transform and column, or by its name.
Fields::iterator RequireField(Fields& fields, const PartitionTerm& term, const iceberg::Schema& schema) {
  const iceberg::Field* column = iceberg::FindColumn(schema, term.column);
  auto found = std::ranges::find_if(fields, [&](const iceberg::PartitionField& field) {
    return column != nullptr && field.source_id == column->id &&
           field.transform.Name() == term.transform.Name();
  });
  if (found == fields.end() && term.transform.kind == iceberg::TransformKind::kIdentity) {
    const std::string name = fmt::format("{}", fmt::join(term.column, "."));
    found =
        std::ranges::find_if(fields, [&](const auto& field) { return EqualsIgnoreCase(field.name, name); });
  }
  if (found != fields.end()) return found;
  std::vector<std::string> terms;
  for (const iceberg::PartitionField& field : fields) terms.push_back(TermText(field, schema));
  throw Error(
      ErrorCode::kNotFound, "the table has no such partition field",
      Hint{terms.empty() ? "it is not partitioned" : fmt::format("it has {}", fmt::join(terms, ", "))});
}

}  // namespace

Alteration ReadPartitionChange(Cursor& sql) {
  if (sql.Take("set partitioned by")) {
    return [terms = ReadPartitionTerms(sql)](iceberg::TableMetadata& table) {
      return iceberg::SetPartitioning(table, BindTerms(terms, table.schema()));
    };
  }
  std::optional<PartitionTerm> dropped;
  std::optional<PartitionTerm> added;
  if (sql.Take("add partition field")) {
    added = ReadPartitionTerm(sql);
  } else if (sql.Take("drop partition field")) {
    dropped = ReadPartitionTerm(sql);
  } else if (sql.Take("replace partition field")) {
    dropped = ReadPartitionTerm(sql);
    sql.Expect("with");
    added = ReadPartitionTerm(sql);
  } else {
    return {};
  }
  return [dropped, added](iceberg::TableMetadata& table) {
    Fields fields = table.spec().fields;
    const auto place = dropped ? fields.erase(RequireField(fields, *dropped, table.schema())) : fields.end();
    if (added) fields.insert(place, BindTerm(*added, table.schema()));
    return iceberg::SetPartitioning(table, std::move(fields));
  };
}

}  // namespace tarn::query
