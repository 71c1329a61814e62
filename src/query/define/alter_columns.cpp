#include <vector>

#include "iceberg/schema_update.h"
#include "query/commands/clauses.h"
#include "query/define/alteration.h"

namespace tarn::query {
namespace {

using iceberg::ColumnPath;
using iceberg::Position;
using iceberg::SchemaUpdate;
using Step = std::function<void(SchemaUpdate&)>;
using Steps = std::vector<Step>;

/// A step on a column that exists.
Step On(ColumnPath path, bool if_exists, std::function<void(SchemaUpdate&, int)> step) {
  return [path = std::move(path), if_exists, step = std::move(step)](SchemaUpdate& update) {
    if (if_exists && iceberg::FindColumn(update.schema(), path) == nullptr) return;
    step(update, iceberg::RequireColumn(update.schema(), path).id);
  };
}

std::optional<Position> ReadPosition(Cursor& sql) {
  if (sql.Take("first")) return Position{Position::Kind::kFirst};
  if (sql.Take("last")) return Position{};
  if (sql.Take("after")) return Position{Position::Kind::kAfter, sql.Path().back()};
  return std::nullopt;
}

/// Items with commas between them, in brackets or not.
Steps ReadList(Cursor& sql, const std::function<Step()>& read) {
  const bool bracketed = sql.Take("(");
  Steps steps;
  do steps.push_back(read());
  while (sql.Take(","));
  if (bracketed) sql.Expect(")");
  return steps;
}

Step ReadAdded(Cursor& sql, bool if_missing) {
  const ColumnPath path = Cursor(sql).Path();
  const ColumnPath parent(path.begin(), path.end() - 1);
  for (std::size_t i = 0; i < parent.size(); ++i) {
    sql.Name();
    sql.Expect(".");
  }
  const iceberg::Field field = ReadColumn(sql);
  const Position position = ReadPosition(sql).value_or(Position());
  return [=](SchemaUpdate& update) {
    if (!if_missing || iceberg::FindColumn(update.schema(), path) == nullptr)
      update.Add(parent, field, position);
  };
}

/// Athena's `old new type [COMMENT 'text'] [FIRST | AFTER other]`.
Step ReadChange(Cursor& sql) {
  ColumnPath path = sql.Path();
  const std::string name = sql.Path().back();
  const iceberg::Type type = ReadType(sql);
  const bool required = sql.Take("not null");
  const auto doc = sql.Take("comment") ? std::optional(sql.String()) : std::nullopt;
  const std::optional<Position> position = ReadPosition(sql);
  return On(std::move(path), false, [=](SchemaUpdate& update, int id) {
    update.Retype(id, type);
    update.Rename(id, name);
    if (required) update.SetRequired(id, true);
    if (doc) update.SetDoc(id, *doc);
    if (position) update.Move(id, *position);
  });
}

Step ReadAlter(Cursor& sql) {
  ColumnPath path = sql.Path();
  std::optional<iceberg::Type> type;
  std::optional<bool> required;
  if (sql.Take("type") || sql.Take("set data type")) type = ReadType(sql);
  if (sql.Take("drop not null")) {
    required = false;
  } else if (sql.Take("set not null")) {
    required = true;
  }
  const auto doc = sql.Take("comment") ? std::optional(sql.String()) : std::nullopt;
  const std::optional<Position> position = ReadPosition(sql);
  if (!type && !required && !doc && !position) sql.Fail("TYPE, DROP NOT NULL, COMMENT, FIRST or AFTER");
  return On(std::move(path), false, [=](SchemaUpdate& update, int id) {
    if (type) update.Retype(id, *type);
    if (required) update.SetRequired(id, *required);
    if (doc) update.SetDoc(id, *doc);
    if (position) update.Move(id, *position);
  });
}

Step ReadRename(Cursor& sql) {
  const bool if_exists = sql.Take("if exists");
  ColumnPath path = sql.Path();
  sql.Expect("to");
  return On(std::move(path), if_exists,
            [name = sql.Path().back()](SchemaUpdate& update, int id) { update.Rename(id, name); });
}

/// `verb [COLUMN | COLUMNS]`.
bool TakeVerb(Cursor& sql, std::string_view verb) {
  if (!sql.Take(verb)) return false;
  if (!sql.Take("column")) sql.Take("columns");
  return true;
}

Steps ReadSteps(Cursor& sql) {
  if (TakeVerb(sql, "add")) {
    const bool if_missing = sql.Take("if not exists");
    return ReadList(sql, [&] { return ReadAdded(sql, if_missing); });
  }
  if (TakeVerb(sql, "drop")) {
    const bool if_exists = sql.Take("if exists");
    return ReadList(sql, [&] { return On(sql.Path(), if_exists, &SchemaUpdate::Drop); });
  }
  if (TakeVerb(sql, "change")) return {ReadChange(sql)};
  if (TakeVerb(sql, "alter")) return {ReadAlter(sql)};
  if (TakeVerb(sql, "rename")) return {ReadRename(sql)};
  return {};
}

}  // namespace

Alteration ReadColumnChange(Cursor& sql) {
  Steps steps = ReadSteps(sql);
  if (steps.empty()) return {};
  return [steps = std::move(steps)](iceberg::TableMetadata& table) {
    SchemaUpdate update(table);
    for (const Step& step : steps) step(update);
    return update.Apply();
  };
}

}  // namespace tarn::query
