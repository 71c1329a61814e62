#include "query/write/row_changes.h"

#include <ranges>
#include <unordered_set>

#include "base/text.h"
#include "catalog/ocsf.h"
#include "engine/chosen_files.h"
#include "engine/statement_io.h"
#include "engine/table_writer.h"
#include "iceberg/position_deletes.h"
#include "iceberg/snapshot_properties.h"
#include "query/write/rows.h"

namespace tarn::query {
namespace {

using duckdb::FlatVector;
using duckdb::idx_t;
using iceberg::Phantoms;
using iceberg::ScanTask;

std::vector<ScanTask> Plan(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                           const iceberg::Predicate& filter) {
  const iceberg::Snapshot* snapshot = table.current_snapshot();
  return snapshot == nullptr ? std::vector<ScanTask>()
                             : iceberg::PlanScan(store, table, *snapshot, filter).tasks;
}

}  // namespace

RowChanges::RowChanges(StatementContext& context, const Target& target, std::string verb,
                       iceberg::Predicate filter, Phantoms phantoms)
    : context_(context),
      target_(target),
      table_(target.metadata()),
      store_(context.warehouse().store()),
      verb_(std::move(verb)),
      filter_(std::move(filter)),
      change_(store_, table_, iceberg::Operation::kOverwrite),
      earlier_(store_, table_) {
  const std::string level = ToLower(table_.Property("write." + verb_ + ".isolation-level", ""));
  if (level == "serializable") phantoms = Phantoms::kAll;
  if (level == "snapshot") phantoms = Phantoms::kIgnored;
  change_.Forbid(phantoms, filter_);
  engine::StatementIo& io = engine::StatementIo::Of(context.duckdb());
  for (ScanTask& task : Plan(store_, table_, filter_)) {
    const std::uint64_t number = io.FileNumber(task.file.location);
    files_[number].task = std::move(task);
  }
}

engine::Expressions RowChanges::RowIds() const {
  return engine::ListOf(target_.Column("$file_number"), target_.Column("$row_number"));
}

std::vector<ScanTask> RowChanges::DeleteWholeFiles(const iceberg::Predicate& rejected) {
  std::vector<ScanTask> others =
      Plan(store_, table_, {.op = iceberg::Predicate::Op::kAnd, .children = {filter_, rejected}});
  std::unordered_set<std::string_view> partly;
  for (const ScanTask& task : others) partly.insert(task.file.location);
  for (File& file : std::views::values(files_)) {
    if (partly.contains(file.task.file.location)) continue;
    file.whole = true;
    counts_.deleted += file.task.file.record_count;
    if (!file.task.deletes.empty()) counts_.deleted -= std::ranges::count(earlier_.Of(file.task), true);
  }
  return others;
}

bool RowChanges::Mark(std::uint64_t file_number, std::int64_t row) {
  const auto found = files_.find(file_number);
  if (found == files_.end()) throw Error(ErrorCode::kInternal, "a row came from a file that was not planned");
  File& file = found->second;
  if (row >= file.task.file.record_count)
    throw Error(ErrorCode::kCorrupt, "'" + file.task.file.location + "' has more rows than its table says");
  file.gone.resize(file.task.file.record_count);
  if (file.gone[row]) return false;
  file.gone[row] = true;
  return true;
}

void RowChanges::Delete(engine::Query rows) {
  ForEachChunk(context_, std::move(rows), [&](duckdb::DataChunk& chunk) {
    const auto* files = FlatVector::GetData<std::uint64_t>(chunk.data[0]);
    const auto* places = FlatVector::GetData<std::int64_t>(chunk.data[1]);
    for (idx_t row = 0; row < chunk.size(); ++row) counts_.deleted += Mark(files[row], places[row]) ? 1 : 0;
  });
}

void RowChanges::Replace(engine::Query rows) {
  const std::size_t width = table_.schema().fields.size();
  engine::TableWriter writer(store_, table_, change_);
  ForEachChunk(context_, InPartitionOrder(std::move(rows), table_), [&](duckdb::DataChunk& chunk) {
    if (chunk.ColumnCount() != width + 3) throw Error(ErrorCode::kInvalidSql, "each column takes one value");
    const auto* comes = FlatVector::GetData<bool>(chunk.data[width]);
    const auto* files = FlatVector::GetData<std::uint64_t>(chunk.data[width + 1]);
    const auto* places = FlatVector::GetData<std::int64_t>(chunk.data[width + 2]);
    duckdb::SelectionVector coming(chunk.size());
    idx_t count = 0;
    for (idx_t row = 0; row < chunk.size(); ++row) {
      if (comes[row]) coming.set_index(count++, row);
      if (FlatVector::IsNull(chunk.data[width + 2], row)) {
        ++counts_.inserted;
      } else if (Mark(files[row], places[row])) {
        ++(comes[row] ? counts_.updated : counts_.deleted);
      } else {
        throw Error(ErrorCode::kQueryFailed,
                    "one row of " + target_.name.ToString() + " matches several rows of the source",
                    Hint{"keep one source row for each key, with GROUP BY or QUALIFY"});
      }
    }
    if (count < chunk.size()) chunk.Slice(coming, count);
    writer.Write(chunk);
  });
  writer.Flush();
}

void RowChanges::Rewrite(const std::vector<File*>& files) {
  std::vector<ScanTask> tasks;
  tasks.reserve(files.size());
  for (const File* file : files) tasks.push_back(file->task);
  std::ranges::stable_sort(tasks, {},
                           [](const ScanTask& task) { return iceberg::KeyOf(task.file.partition); });
  const bool same_spec = std::ranges::all_of(
      tasks, [&](const ScanTask& task) { return task.file.spec_id == table_.default_spec_id; });
  engine::ChosenFiles chosen(context_.duckdb(), table_, std::move(tasks));
  for (File* file : files) chosen.left_out[file->task.file.location] = std::move(file->gone);

  engine::Query rows = engine::Select(engine::ListOf(engine::AllColumns()), target_.Reference());
  engine::TableWriter writer(store_, table_, change_);
  ForEachChunk(context_, same_spec ? std::move(rows) : InPartitionOrder(std::move(rows), table_),
               [&](duckdb::DataChunk& chunk) { writer.Write(chunk); });
  writer.Flush();
}

RowChanges::Counts RowChanges::Commit() {
  const bool copying = EqualsIgnoreCase(table_.Property("write." + verb_ + ".mode", ""), "copy-on-write");
  std::vector<File*> to_rewrite;
  for (File& file : std::views::values(files_)) {
    if (context_.cancel() != nullptr) context_.cancel()->ThrowIfCancelled();
    if (!file.gone.empty()) {
      const std::vector<bool> before = earlier_.Of(file.task);
      std::transform(before.begin(), before.end(), file.gone.begin(), file.gone.begin(), std::logical_or());
      file.whole = std::ranges::all_of(file.gone, std::identity());
    }
    if (file.whole) {
      change_.Remove(file.task);
    } else if (!file.gone.empty() && copying) {
      change_.Remove(file.task);
      to_rewrite.push_back(&file);
    } else if (!file.gone.empty()) {
      change_.Add(iceberg::WritePositionDeletes(store_, table_, file.task.file, file.gone));
      change_.Keep(file.task);
    }
  }
  if (!to_rewrite.empty()) Rewrite(to_rewrite);
  if (counts_.inserted + counts_.updated > 0 && table_.properties.contains(catalog::kClassesProperty))
    change_.SetProperty(catalog::kClassesProperty, catalog::kAnyClass);
  change_.SetProperty(iceberg::kInsertedRowsProperty, std::to_string(counts_.inserted));
  query::Commit(context_, target_.name, change_);
  context_.guard().activity().event().row_count = counts_.inserted + counts_.updated + counts_.deleted;
  return counts_;
}

}  // namespace tarn::query
