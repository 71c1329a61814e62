#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "catalog/locations.h"
#include "catalog/raw_zone.h"
#include "storage/durable_folder.h"
#include "upkeep/erase/stores.h"
#include "upkeep/neighbours.h"

namespace tarn::upkeep {
namespace {

namespace fs = std::filesystem;

/// Without symbolic links. One that is removed meanwhile has none.
std::vector<fs::path> FoldersIn(const fs::path& folder) {
  std::vector<fs::path> folders;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    if (std::error_code ignored; fs::is_directory(entry->symlink_status(ignored)))
      folders.push_back(entry->path());
  }
  return folders;
}

/// The places of the local `roots`, less those that a walk of another reaches.
std::vector<std::string> Outermost(const catalog::Warehouse& warehouse, const std::set<std::string>& roots) {
  std::set<std::string> places;
  for (const std::string& root : roots) {
    if (!storage::IsRemote(root)) places.insert(warehouse.Locate(root));
  }
  places.erase("");  // A view's, which would hold every other.
  std::vector<std::string> outermost;
  for (const std::string& place : places) {
    if (std::ranges::none_of(outermost,
                             [&](const std::string& outer) { return catalog::Holds(outer, place); }))
      outermost.push_back(place);
  }
  return outermost;
}

class Leftovers final : public ErasableStore {
 public:
  Leftovers(const Erasure& erasure, fs::path scratch) : erasure_(erasure), scratch_(std::move(scratch)) {}

  void Survey() override {
    for (const catalog::TableRecord& record : erasure_.tables) {
      const auto version = erasure_.warehouse.Load(record.name);
      if (!version) continue;
      for (const iceberg::PartitionSpec& spec : version->metadata.specs) {
        for (const iceberg::PartitionField& field : spec.fields) {
          if (field.transform.kind == iceberg::TransformKind::kIdentity ||
              field.transform.kind == iceberg::TransformKind::kTruncate)
            value_keys_.insert(field.name);
        }
      }
    }
  }

  bool Erase() override { return false; }

  void Purge() override {
    // The warehouse's own too, because a dropped table leaves its folders.
    std::set<std::string> roots = {erasure_.warehouse.root()};
    for (const catalog::TableRecord& table : AllTables(erasure_.warehouse.catalog())) {
      if (erasure_.holders.contains(ToLower(table.name.ToString()))) roots.insert(table.location);
    }
    for (const std::string& place : Outermost(erasure_.warehouse, roots)) RemoveEmptyFolders(place, false);
    if (erasure_.quiet) RemoveSpills();
    // Or a power cut could bring back a file that the receipt calls gone.
    roots.insert(scratch_);
    for (const std::string& zone : catalog::AllRawZones(erasure_.warehouse)) roots.insert(zone);
    for (const std::string& place : Outermost(erasure_.warehouse, roots)) storage::SyncFoldersBelow(place);
  }

  void Report(std::vector<ErasureItem>& items) const override {
    if (folders_ + spills_ == 0) return;
    items.push_back({"leftovers", "", erasure_.status(), 0, spills_,
                     fmt::format("{} and {} of killed queries", Counted(folders_, "empty partition folder"),
                                 Counted(spills_, "scratch file"))});
  }

 private:
  /// Others stay, since a writer may be about to put a file in one.
  void RemoveEmptyFolders(const fs::path& parent, bool under_value) {
    erasure_.CheckCancelled();
    for (const fs::path& folder : FoldersIn(parent)) {
      const std::string name = folder.filename();
      const std::size_t equals = name.find('=');
      const bool named = under_value || (equals != std::string::npos &&
                                         (value_keys_.contains(name.substr(0, equals)) ||
                                          erasure_.mentions.Any(name.substr(equals + 1), /*related=*/false)));
      RemoveEmptyFolders(folder, named);
      if (std::error_code not_empty; named && fs::remove(folder, not_empty)) ++folders_;
    }
  }

  /// Every query and backup that had begun has ended, so a file that none has written to since is nobody's.
  void RemoveSpills() {
    storage::ObjectStore& store = erasure_.warehouse.store();
    for (const fs::path& folder : FoldersIn(scratch_)) {
      if (!folder.filename().string().starts_with("sql-") && folder.filename() != "backup") continue;
      store.Walk(folder, [&](const storage::ObjectInfo& file) {
        if (file.modified >= erasure_.began) return;
        store.Remove(file.location);
        ++spills_;
      });
    }
  }

  const Erasure& erasure_;
  fs::path scratch_;
  /// The partition fields whose values are those of a column.
  std::set<std::string> value_keys_;
  std::int64_t folders_ = 0;
  std::int64_t spills_ = 0;
};

}  // namespace

std::unique_ptr<ErasableStore> LeftoverStore(Erasure& erasure, fs::path scratch) {
  return std::make_unique<Leftovers>(erasure, std::move(scratch));
}

}  // namespace tarn::upkeep
