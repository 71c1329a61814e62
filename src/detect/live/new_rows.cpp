#include "detect/live/new_rows.h"

#include "catalog/warehouse.h"
#include "detect/live/successors.h"
#include "iceberg/added_files.h"
#include "iceberg/holds.h"
#include "iceberg/snapshot_properties.h"
#include "query/commands/context.h"

namespace tarn::detect {
namespace {

using iceberg::Snapshot;

/// Follows the rows that a step adds through each later commit. A compaction can be passed over, because the
/// files that it replaced are pinned, and a row is known in its new file by its values.
class NewRows {
 public:
  NewRows(query::StatementContext& context, const catalog::TableName& name,
          const iceberg::TableMetadata& table, const Cursor& cursor)
      : store_(context.warehouse().store()), table_(table), cursor_(cursor), digests_(context, name, table) {}

  /// `bridges` says that other commits lay between the two.
  void Follow(const Snapshot* parent, const Snapshot& snapshot, bool bridges, bool in_step) {
    // An erasure rewrote the files of the one, and not those of the other.
    const bool plain = !bridges && (parent == nullptr || ErasuresOwed(*parent).empty());
    if (plain && Did(snapshot, "replace")) return;
    if (plain && Did(snapshot, "append")) {
      if (!in_step) return;
      for (auto& task : iceberg::FilesAddedBy(store_, table_, snapshot)) rows_.AddFile(std::move(task));
      return;
    }
    rewritten_ = rewritten_ || in_step;
    const std::optional<std::int64_t> inserted = plain ? InsertedRows(snapshot) : std::nullopt;
    const bool adds = in_step && inserted != 0;
    if (!adds && rows_.empty()) return;
    RowChange change = ChangeBetween(store_, table_, parent, snapshot);
    if (parent == nullptr) {
      rows_ = change.came.After(cursor_.sequence_number);
    } else if (adds || !change.gone.After(cursor_.sequence_number).empty()) {
      Apply(change, inserted, adds);
    }
  }

  const RowSet& rows() const { return rows_; }
  bool rewritten() const { return rewritten_; }

 private:
  void Apply(RowChange& change, std::optional<std::int64_t> inserted, bool adds) {
    auto& [gone, came] = change;
    TakeEqual(digests_, gone, came);
    RowSet unseen = rows_.Subtract(gone);
    gone.Subtract(unseen);
    RowSet recent = gone.After(cursor_.sequence_number);
    unseen.Unite(gone.Subtract(TakeEqual(digests_, recent, rows_)));
    rewritten_ = rewritten_ || !unseen.empty();
    if (came.empty() || (unseen.empty() && !adds)) return;
    const Successors successors = FindSuccessors(digests_, {gone, unseen, came, inserted});
    rows_.Unite(successors.of_unseen);
    // Where nothing was inserted, these are successors that could not be paired.
    if (adds || inserted == 0) rows_.Unite(successors.inserted);
  }

  storage::ObjectStore& store_;
  const iceberg::TableMetadata& table_;
  const Cursor& cursor_;
  const RowDigests digests_;
  RowSet rows_;
  bool rewritten_ = false;
};

std::optional<std::int64_t> IdOf(const Snapshot* snapshot) {
  return snapshot == nullptr ? std::nullopt : std::optional(snapshot->id);
}

}  // namespace

Step TakeStep(query::StatementContext& context, const catalog::TableName& name,
              const iceberg::TableMetadata& table, const Cursor& cursor, const Backlog& backlog,
              std::size_t commits) {
  NewRows found(context, name, table, cursor);
  const Snapshot* parent = backlog.base;
  for (std::size_t i = 0; commits > 0 && i < backlog.pending.size(); ++i) {
    if (context.cancel() != nullptr) context.cancel()->ThrowIfCancelled();
    found.Follow(parent, *backlog.pending[i], backlog.gap && i == 0, i < commits);
    parent = backlog.pending[i];
  }
  return {{.name = name,
           .added = found.rows().Choose(table),
           .before = IdOf(backlog.base),
           .after = IdOf(commits == 0 ? backlog.base : backlog.pending[commits - 1]),
           .rewritten = backlog.rewritten || found.rewritten()},
          found.rows().size()};
}

}  // namespace tarn::detect
