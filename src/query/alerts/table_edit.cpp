#include "query/alerts/table_edit.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/uuid.h"
#include "iceberg/deleted_rows.h"
#include "iceberg/position_deletes.h"
#include "query/commands/clauses.h"

namespace tarn::query {
namespace {

using iceberg::Predicate;
using Op = Predicate::Op;

constexpr int kPositionBits = 40;

iceberg::TableMetadata Load(const catalog::Warehouse& warehouse, const catalog::TableName& name) {
  std::optional<iceberg::TableVersion> version = warehouse.Load(name);
  if (!version) throw Error(ErrorCode::kNotFound, "there is no table " + name.ToString());
  return std::move(version->metadata);
}

/// A choice of rows, once to skip files and once in SQL.
struct Condition {
  Condition(const RowChoice& choice, const iceberg::Schema& schema) {
    const auto id_of = [&](const std::string& path) { return schema.FindByPath(path)->id; };
    if (!choice.starts.empty()) {
      Predicate& any = files.children.emplace_back(Predicate{.op = Op::kOr});
      std::vector<std::string> quoted;
      for (const std::string& start : choice.starts) {
        any.children.push_back({Op::kStartsWith, id_of(choice.column), {start}});
        quoted.push_back(QuoteString(start));
      }
      sql += fmt::format(" AND left({}, {}) IN ({})", choice.column, choice.starts.begin()->size(),
                         fmt::join(quoted, ", "));
    }
    if (!choice.times.empty()) {
      Predicate& any = files.children.emplace_back(Predicate{.op = Op::kOr});
      sql += " AND (false";
      for (const auto& [start, end] : choice.times) {
        any.children.push_back(
            {.op = Op::kAnd,
             .children = {{Op::kGreaterEqual, id_of("ts"), {start}}, {Op::kLess, id_of("ts"), {end}}}});
        sql += fmt::format(" OR epoch_us(ts) BETWEEN {} AND {}", start, end - 1);
      }
      sql += ")";
    }
    if (!choice.null_column.empty()) {
      files.children.push_back({Op::kIsNull, id_of(choice.null_column)});
      sql += fmt::format(" AND {} IS NULL", choice.null_column);
    }
  }

  Predicate files{.op = Op::kAnd, .children = {Predicate()}};
  std::string sql = "true";
};

}  // namespace

TableEdit::TableEdit(Service& service, const catalog::Warehouse& warehouse, catalog::TableName name)
    : service_(service),
      warehouse_(warehouse),
      name_(std::move(name)),
      table_(Load(warehouse, name_)),
      change_(warehouse.store(), table_, iceberg::Operation::kOverwrite),
      added_(service.options().scratch_folder) {}

void TableEdit::Read(const RowChoice& choice, const std::function<void(nlohmann::json&, RowPlace)>& visit) {
  const iceberg::Snapshot* snapshot = table_.current_snapshot();
  if (snapshot == nullptr) return;
  const Condition condition(choice, table_.schema());
  const JsonScan scan{PlanScan(warehouse_.store(), table_, *snapshot, condition.files).tasks, choice.columns,
                      condition.sql};
  std::vector<std::int64_t> numbers;
  for (const iceberg::ScanTask& task : scan.files) {
    const auto [number, is_new] = file_numbers_.try_emplace(task.file.location, std::ssize(files_));
    if (is_new) files_.push_back({task});
    numbers.push_back(number->second);
  }
  ScanJson(service_, warehouse_, table_, scan,
           [&](nlohmann::json& row, std::size_t file, std::int64_t position) {
             visit(row, numbers[file] << kPositionBits | position);
           });
}

void TableEdit::Remove(RowPlace place) {
  File& file = files_.at(place >> kPositionBits);
  file.gone.resize(file.task.file.record_count);
  file.gone.at(place & ((RowPlace{1} << kPositionBits) - 1)) = true;
}

void TableEdit::Add(const nlohmann::json& row) { AddText(row.at("ts"), JsonText(row)); }

void TableEdit::AddText(Micros ts, std::string_view row) { added_.Add(storage::SortKey(ts).append(row)); }

void TableEdit::WriteFiles() {
  storage::ObjectStore& store = warehouse_.store();
  iceberg::DeletedRows earlier(store, table_);
  for (File& file : files_) {
    if (file.gone.empty()) continue;
    const std::vector<bool> before = earlier.Of(file.task);
    std::transform(before.begin(), before.end(), file.gone.begin(), file.gone.begin(), std::logical_or());
    if (std::ranges::all_of(file.gone, std::identity())) {
      change_.Remove(file.task);
    } else {
      change_.Add(WritePositionDeletes(store, table_, file.task.file, file.gone));
      change_.Keep(file.task);
    }
  }
  WriteJson(store, table_, added_, change_);
}

bool TableEdit::Commit(const catalog::Warehouse& warehouse, const std::vector<TableEdit*>& edits,
                       const catalog::LedgerUpdate& ledger) {
  std::vector<catalog::TableChange> changes;
  for (TableEdit* edit : edits) {
    edit->WriteFiles();
    if (!edit->change_.empty()) changes.push_back({edit->name_, &edit->change_});
  }
  try {
    return (changes.empty() && ledger.empty()) || warehouse.Commit(changes, ledger);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kCommitConflict) throw;
    return false;
  }
}

void RetryEdit(const CancelToken* cancel, const std::function<bool()>& attempt) {
  constexpr std::int64_t kMostAttempts = 100;
  for (std::int64_t attempts = 1; !attempt(); ++attempts) {
    if (attempts == kMostAttempts) {
      throw Error(ErrorCode::kCommitConflict, "others kept changing the same alerts, so nothing was changed",
                  Hint{"try again"});
    }
    if (cancel != nullptr) cancel->ThrowIfCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(NewRandomId() % (10 * attempts)));
  }
}

}  // namespace tarn::query
