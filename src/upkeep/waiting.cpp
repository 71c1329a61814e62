#include "upkeep/waiting.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

namespace tarn::upkeep {
namespace {

using nlohmann::json;

/// Files beyond this many waits only start theirs again.
constexpr std::size_t kMaxStoredWaits = 10'000;

Need After(Need need) { return need == Need::kWriter ? Need::kReader : Need::kNone; }

}  // namespace

Waiting::Waiting(storage::ObjectStore& store, catalog::Leases& leases, const std::string& folder)
    : store_(store), leases_(leases), location_(folder + "/" + std::string(kWaitingPath)) {
  try {
    const std::string text = store_.Read(location_);
    stored_ = true;
    Parse(text);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kNotFound) throw;
  } catch (const json::exception&) {
    earlier_.clear();  // Waiting from the start is always safe.
  }
  over_at_start_ = WaitsOver();
}

void Waiting::Parse(const std::string& text) {
  const json stored = json::parse(text);
  for (const json& wait : stored.at("waits")) {
    if (waits_.size() == kMaxStoredWaits) break;
    const Need need = wait.at("for") == "readers" ? Need::kReader : Need::kWriter;
    for (const json& file : wait.at("files"))
      earlier_.push_back({file.get<Fingerprint>(), need, static_cast<std::uint16_t>(waits_.size())});
    waits_.push_back(wait.at("leases").get<std::vector<catalog::LeaseId>>());
  }
  std::ranges::sort(earlier_, {}, &Earlier::identity);
}

std::vector<bool> Waiting::WaitsOver() {
  const std::vector<catalog::LeaseId> live = leases_.Live();
  std::vector<bool> over;
  over.reserve(waits_.size());
  for (const auto& ids : waits_)
    over.push_back(std::ranges::none_of(ids, [&](auto id) { return std::ranges::binary_search(live, id); }));
  return over;
}

void Waiting::Resume(UnusedFiles& files) {
  if (earlier_.empty()) return;
  for (UnusedFile& file : files) {
    const Fingerprint identity = file.identity();
    const auto found = std::ranges::lower_bound(earlier_, identity, {}, &Earlier::identity);
    if (found == earlier_.end() || found->identity != identity || found->need < file.need) continue;
    if (over_at_start_[found->wait]) {
      file.need = After(found->need);
    } else {
      file.need = found->need;
      file.wait = found->wait;
    }
  }
}

bool Waiting::Advance(UnusedFiles& files, std::chrono::steady_clock::time_point deadline,
                      const CancelToken* cancel) {
  if (std::ranges::all_of(files, [](const UnusedFile& file) { return file.need == Need::kNone; }))
    return false;
  for (UnusedFile& file : files) {
    if (file.need != Need::kNone && !file.wait) file.wait = static_cast<std::uint16_t>(waits_.size());
  }
  waits_.push_back(leases_.Live());

  std::vector<bool> over = WaitsOver();
  while (!over.back() && std::chrono::steady_clock::now() < deadline) {
    if (cancel != nullptr) cancel->ThrowIfCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    over = WaitsOver();
  }
  bool advanced = false;
  for (UnusedFile& file : files) {
    if (!file.wait || !over[*file.wait]) continue;
    file.need = After(file.need);
    file.wait.reset();
    advanced = true;
  }
  return advanced;
}

void Waiting::Store(const UnusedFiles& files, const storage::WriteOptions& options) {
  std::map<std::pair<std::uint16_t, Need>, std::vector<Fingerprint>> groups;
  for (const UnusedFile& file : files) {
    if (file.wait) groups[{*file.wait, file.need}].push_back(file.identity());
  }
  if (groups.empty()) {
    if (stored_) store_.Remove(location_);
    return;
  }
  json waits = json::array();
  for (const auto& [key, identities] : groups) {
    waits.push_back({{"for", key.second == Need::kReader ? "readers" : "writers"},
                     {"leases", waits_[key.first]},
                     {"files", identities}});
  }
  const auto lease = leases_.Take();
  store_.Write(location_, json{{"waits", std::move(waits)}}.dump(), options);
}

}  // namespace tarn::upkeep
