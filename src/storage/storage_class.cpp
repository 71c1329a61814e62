#include "storage/storage_class.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"

namespace tarn::storage {
namespace {

constexpr std::int64_t kLeastBilledSize = 128 * kKiB;

struct StorageClass {
  std::string_view name;
  bool has_minimums = false;
};

// From the warmest to the coldest.
constexpr auto kClasses = std::to_array<StorageClass>({
    {"STANDARD"},
    {"REDUCED_REDUNDANCY"},
    {"STANDARD_IA", true},
    {"INTELLIGENT_TIERING"},
    {"ONEZONE_IA", true},
    {"GLACIER_IR", true},
});

const StorageClass* Find(std::string_view name) {
  const auto* found = std::ranges::find_if(
      kClasses, [&](const StorageClass& known) { return EqualsIgnoreCase(known.name, name); });
  return found == kClasses.end() ? nullptr : found;
}

}  // namespace

std::string ReadStorageClass(std::string_view property, std::string_view text) {
  if (const StorageClass* known = Find(text)) return std::string(known->name);
  if (EqualsIgnoreCase(text, "GLACIER") || EqualsIgnoreCase(text, "DEEP_ARCHIVE")) {
    throw Error(ErrorCode::kUsage,
                fmt::format("{} cannot be {}: its objects must be restored before they can be read, so "
                            "queries would fail",
                            property, text),
                Hint{"GLACIER_IR is the coldest class that is read at once"});
  }
  throw Error(ErrorCode::kUsage, fmt::format("{} cannot be {:?}", property, text),
              Hint{fmt::format("the storage classes are {}",
                               fmt::join(kClasses | std::views::transform(&StorageClass::name), ", "))});
}

bool SuitsClass(std::string_view storage_class, std::string_view location, std::int64_t size) {
  const StorageClass* known = Find(storage_class);
  if (known == nullptr || !known->has_minimums) return true;
  return size >= kLeastBilledSize && !location.ends_with(".json") && !location.ends_with(".avro");
}

bool IsColder(std::string_view storage_class, std::string_view than) {
  const StorageClass* cold = Find(storage_class);
  const StorageClass* warm = than.empty() ? kClasses.data() : Find(than);
  return cold != nullptr && warm != nullptr && cold > warm;
}

}  // namespace tarn::storage
