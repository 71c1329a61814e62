#include "upkeep/erase/index_store.h"

#include <fmt/format.h>

#include <functional>
#include <map>

#include "base/text.h"
#include "index/fields.h"
#include "index/maintenance.h"
#include "upkeep/erase/run.h"
#include "upkeep/neighbours.h"

namespace tarn::upkeep {
namespace {

using iceberg::TableMetadata;

class Indexes final : public ErasableStore {
 public:
  explicit Indexes(const Erasure& erasure) : erasure_(erasure) {}

  void Survey() override {
    for (const catalog::TableRecord& record : AllTables(warehouse_.catalog())) {
      if (record.managed() && erasure_.holders.contains(ToLower(record.name.ToString())))
        tables_.try_emplace(record.uuid);
    }
    ForEachTable([&](const TableMetadata& table, Outcome& outcome) {
      outcome.exists = outcome.exists || !store_.List(index::FolderOf(table)).empty();
    });
    std::erase_if(tables_, [](const auto& table) { return !table.second.exists && !table.second.enabled; });
  }

  /// No query reads the entry of a file that it has not planned, so there is nothing to put out of sight.
  bool Erase() override { return false; }

  void Purge() override {
    Survey();  // Views may have joined the holders.
    if (tables_.empty()) return;
    finished_ = ForgetForGood();
    ForEachTable([&](const TableMetadata& table, Outcome& outcome) {
      outcome.indexed += index::Update(store_, table, index::Depth::kDirectories, cancel_).files_indexed;
    });
  }

  void Report(std::vector<ErasureItem>& items) const override {
    for (const auto& [uuid, outcome] : tables_) {
      if (!outcome.exists) continue;
      ErasureItem& item = items.emplace_back("index", outcome.name, erasure_.status(), 0, outcome.forgotten);
      item.detail = erasure_.request.confirmed
                        ? fmt::format("forgot the values of {}, and indexed {}",
                                      Counted(outcome.forgotten, "file"), FormatCount(outcome.indexed))
                        : "the values of the files that go";
      if (finished_) continue;
      item.status = ErasureStatus::kUnfinished;
      item.detail = "work that is still running may write the values of replaced files into it again";
    }
  }

 private:
  struct Outcome {
    std::string name;
    bool enabled = false;
    bool exists = false;
    /// What is indexed from then on is the work of writers that began after the files were replaced.
    Micros before = 0;
    std::int64_t forgotten = 0;
    std::int64_t indexed = 0;
  };

  /// Each as it is now, under a lease.
  void ForEachTable(const std::function<void(const TableMetadata&, Outcome&)>& visit) {
    for (auto& [uuid, outcome] : tables_) {
      erasure_.CheckCancelled();
      const auto lease = warehouse_.catalog().leases().Take();
      const auto record = warehouse_.catalog().FindTableByUuid(uuid);
      const auto version = record ? warehouse_.Load(record->name) : std::nullopt;
      if (!version || version->metadata.uuid != uuid) continue;
      outcome.name = record->name.ToString();
      outcome.enabled = index::IsIndexed(version->metadata);
      visit(version->metadata, outcome);
    }
  }

  /// Work that began before the files were replaced may yet index them, and a merge may copy an entry while
  /// it is being dropped. So passes go on until one finds nothing after all such work has ended.
  bool ForgetForGood() {
    constexpr int kMostPasses = 6;
    const bool quiet = erasure_.quiet && WaitForOthers(erasure_);
    ForEachTable([&](const TableMetadata& table, Outcome& outcome) {
      outcome.before = index::TimeAfterEntries(store_, table, cancel_);
    });
    for (int pass = 0; pass < kMostPasses; ++pass) {
      bool found = false;
      ForEachTable([&](const TableMetadata& table, Outcome& outcome) {
        const index::Forgotten forgotten = index::KeepOnly(
            store_, table, index::FilesOfSnapshots(store_, table), outcome.before, false, cancel_);
        outcome.forgotten += forgotten.entries;
        found = found || forgotten.objects_removed > 0;
      });
      if (!found || !quiet) return quiet;
      if (!WaitForOthers(erasure_)) break;
    }
    return false;
  }

  const Erasure& erasure_;
  const catalog::Warehouse& warehouse_ = erasure_.warehouse;
  storage::ObjectStore& store_ = warehouse_.store();
  const CancelToken* cancel_ = erasure_.request.cancel;
  std::map<std::string, Outcome> tables_;  ///< By UUID.
  bool finished_ = true;
};

}  // namespace

std::unique_ptr<ErasableStore> IndexStore(Erasure& erasure) { return std::make_unique<Indexes>(erasure); }

}  // namespace tarn::upkeep
