#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <algorithm>

#include "base/limits.h"
#include "policy/records.h"
#include "storage/arrow_status.h"
#include "storage/file_names.h"
#include "upkeep/erase/history_rows.h"
#include "upkeep/erase/stores.h"
#include "upkeep/neighbours.h"
#include "upkeep/result_files.h"

namespace tarn::upkeep {
namespace {

class SavedResults final : public ErasableStore {
 public:
  explicit SavedResults(const Erasure& erasure) : erasure_(erasure) {}

  void Survey() override {
    if (!erasure_.request.confirmed) Search();
  }
  /// A query that is still running may yet save the rows, so all is left to the purge.
  bool Erase() override { return false; }
  void Purge() override { Search(); }

  void Report(std::vector<ErasureItem>& items) const override {
    items.push_back({"saved-results", "", erasure_.status(), 0, std::ssize(found_),
                     Counted(std::ssize(found_), "result") + " from these tables, or with the values"});
  }

 private:
  void Search() {
    std::set<std::string> others;
    for (const catalog::TableRecord& table : AllTables(erasure_.warehouse.catalog())) {
      if (std::string name = ToLower(table.name.ToString()); !erasure_.holders.contains(name))
        others.insert(std::move(name));
    }
    // A name that no table has now may have been a holder's.
    const auto is_holder = [&](const std::string& table) { return !others.contains(ToLower(table)); };
    VisitHistory(erasure_, [&](catalog::AuditRow& row, const policy::AuditEvent& event) {
      if (row.result_location.empty()) return false;
      // A result may have other cells of the rows than those that the condition names.
      // Without its record's text, a result cannot be shown, and its columns' names may be the values.
      if (!row.text.empty() && std::ranges::none_of(event.tables, is_holder) &&
          !MayHaveValues(row.result_location))
        return false;
      Remove(std::exchange(row.result_location, {}));
      return erasure_.request.confirmed;
    });
    if (erasure_.quiet || !erasure_.request.confirmed) SearchFolders();
  }

  /// A query that is killed leaves a part of its result, which the history does not name.
  void SearchFolders() {
    const catalog::Warehouse& warehouse = erasure_.warehouse;
    SearchFolder(OwnResultsFolder(warehouse), /*own=*/true);
    for (const catalog::Fact& fact :
         warehouse.catalog().facts().Find({{.kind = policy::kinds::kWorkgroup}}).facts)
      SearchFolder(policy::ReadWorkgroup(fact).result_location, /*own=*/false);
  }

  /// In a folder that is not the lake's `own`, another program may be writing the file.
  void SearchFolder(const std::string& folder, bool own) {
    if (folder.empty() || storage::IsRemote(folder)) return;
    erasure_.warehouse.store().Walk(folder, [&](const storage::ObjectInfo& file) {
      if (storage::IsUnfinishedFile(file.location) && file.modified < erasure_.began &&
          (own || HasValues(file.location)))
        Remove(file.location);
    });
  }

  void Remove(const std::string& location) {
    storage::ObjectStore& store = erasure_.warehouse.store();
    for (const std::string& file : FilesOfResult(store, location)) {
      found_.insert(location);
      if (erasure_.request.confirmed) store.Remove(file);
    }
  }

  /// A file that can no longer be read, as when its key has been withdrawn, may have them.
  bool MayHaveValues(const std::string& location) const {
    if (erasure_.mentions.empty()) return false;
    try {
      const std::vector<std::string> files = FilesOfResult(erasure_.warehouse.store(), location);
      return std::ranges::any_of(files, [&](const std::string& file) { return HasValues(file); });
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      return true;
    }
  }

  bool HasValues(const std::string& location) const {
    storage::ObjectStore& store = erasure_.warehouse.store();
    const auto object = erasure_.mentions.empty() ? std::nullopt : store.Stat(location);
    if (!object) return false;
    const auto file = store.Open(location, object->size);
    std::string lines;
    for (std::int64_t at = 0; at < object->size; at += kPiece) {
      erasure_.CheckCancelled();
      lines +=
          storage::Check(file->ReadAt(at, std::min(kPiece, object->size - at)), "cannot read " + location)
              ->ToString();
      const std::size_t whole = at + kPiece >= object->size ? lines.size() : lines.rfind('\n') + 1;
      if (erasure_.mentions.Any(std::string_view(lines).substr(0, whole), /*related=*/false)) return true;
      lines.erase(0, whole);
    }
    return false;
  }

  static constexpr std::int64_t kPiece = 4 * kMiB;

  const Erasure& erasure_;
  std::set<std::string> found_;
};

}  // namespace

std::unique_ptr<ErasableStore> SavedResultStore(Erasure& erasure) {
  return std::make_unique<SavedResults>(erasure);
}

}  // namespace tarn::upkeep
