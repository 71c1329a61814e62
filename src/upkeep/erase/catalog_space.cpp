#include "catalog/postgres/postgres.h"
#include "upkeep/erase/stores.h"

namespace tarn::upkeep {
namespace {

class CatalogSpace final : public ErasableStore {
 public:
  explicit CatalogSpace(const Erasure& erasure) : erasure_(erasure) {}

  void Survey() override {}
  bool Erase() override { return false; }
  void Purge() override { scrubbed_ = erasure_.warehouse.catalog().Scrub(); }

  void Report(std::vector<ErasureItem>& items) const override {
    const ErasureStatus status = scrubbed_ ? erasure_.status() : ErasureStatus::kUnfinished;
    const std::string server = catalog::ServerOf(erasure_.warehouse.catalog());
    if (server.empty()) {
      items.push_back({.place = "catalog",
                       .status = status,
                       .detail = scrubbed_
                                     ? "its free pages and its log"
                                     : "another process is reading it, and keeps old pages in its log"});
      return;
    }
    items.push_back({.place = "catalog",
                     .status = status,
                     .detail = scrubbed_
                                   ? "the old versions of its rows"
                                   : "a transaction or a replication slot in PostgreSQL keeps old rows"});
    items.push_back({.place = "catalog-server",
                     .status = ErasureStatus::kOutOfReach,
                     .detail = "PostgreSQL's write-ahead log, its archives, backups and server log"});
  }

 private:
  const Erasure& erasure_;
  bool scrubbed_ = true;
};

}  // namespace

std::unique_ptr<ErasableStore> CatalogSpaceStore(Erasure& erasure) {
  return std::make_unique<CatalogSpace>(erasure);
}

}  // namespace tarn::upkeep
