#include "upkeep/erase/run.h"

#include <algorithm>
#include <thread>

namespace tarn::upkeep {
namespace {

constexpr int kMostPasses = 6;

/// A writer that began before a pass may have read the rows, or missed their suppression. So passes go on
/// until one finds nothing after all such writers have ended. Returns why not, if it gives up.
std::string EraseUntilQuiet(Erasure& erasure, const ErasableStores& stores) {
  for (int pass = 0; pass < kMostPasses; ++pass) {
    bool found = false;
    for (const auto& store : stores) found = store->Erase() || found;
    erasure.quiet = pass > 0 && !found;
    if (erasure.quiet) return {};
    if (!WaitForOthers(erasure))
      return "statements or ingests that began earlier are still running, and may write the rows again";
  }
  return "rows that match keep arriving";
}

}  // namespace

bool WaitForOthers(const Erasure& erasure) {
  catalog::Leases& leases = erasure.warehouse.catalog().leases();
  const auto deadline = std::chrono::steady_clock::now() + erasure.request.patience;
  const std::vector<catalog::LeaseId> first = leases.Live();
  const auto lasts = [&](catalog::LeaseId id) { return std::ranges::binary_search(first, id); };
  while (std::ranges::any_of(leases.Live(), lasts)) {
    erasure.CheckCancelled();
    if (std::chrono::steady_clock::now() >= deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

ErasureReceipt RunErasure(Erasure& erasure, const ErasableStores& stores) {
  catalog::Catalog& catalog = erasure.warehouse.catalog();
  ErasureReceipt receipt{.id = erasure.id, .preview = !erasure.request.confirmed};
  if (!receipt.preview && catalog.read_only())
    throw Error(ErrorCode::kPermissionDenied, "the lake is read-only");
  const auto turn = receipt.preview ? nullptr : catalog.leases().TakePlace("erase", 1);
  if (!receipt.preview && turn == nullptr)
    throw Error(ErrorCode::kCommitConflict, "another erasure is running",
                Hint{"try again when it has ended"});
  for (const auto& store : stores) store->Survey();

  if (!receipt.preview) {
    erasure.activity.Start(catalog);
    try {
      if (std::string cause = EraseUntilQuiet(erasure, stores); !cause.empty())
        receipt.items.push_back({.place = "writers", .status = ErasureStatus::kUnfinished, .detail = cause});
      for (const auto& store : stores) store->Purge();
      // Others' leases have likely ended too, although their work has not.
      if (!turn->held()) {
        receipt.items.push_back(
            {.place = "writers",
             .status = ErasureStatus::kUnfinished,
             .detail = "the connection to the catalog was lost, so some may have gone unseen"});
      }
    } catch (const Error& error) {
      throw Error(error.code(), error.what(), Hint{"the erasure is unfinished; run the same command again"});
    }
  }
  for (const auto& store : stores) store->Report(receipt.items);
  std::ranges::stable_sort(receipt.items, {}, &ErasureItem::status);
  return receipt;
}

}  // namespace tarn::upkeep
