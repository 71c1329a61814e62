#include "lake/backup/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/crypto.h"
#include "base/error.h"
#include "catalog/locations.h"
#include "lake/config.h"

namespace tarn::lake::backup {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

Json Encode(const Entry& entry) {
  Json line = {
      {"path", entry.path}, {"object", entry.object}, {"size", entry.size}, {"sha256", entry.sha256}};
  if (entry.permissions != 0) line["permissions"] = entry.permissions;
  if (!entry.options.encryption.empty()) line["encryption"] = entry.options.encryption;
  if (!entry.options.kms_key_id.empty()) line["kms_key_id"] = entry.options.kms_key_id;
  if (!entry.options.storage_class.empty()) line["storage_class"] = entry.options.storage_class;
  return line;
}

Entry Decode(const Json& line) {
  return {.path = line.at("path"),
          .object = line.at("object"),
          .size = line.at("size"),
          .sha256 = line.at("sha256"),
          .permissions = line.value("permissions", 0),
          .options = {line.value("encryption", ""), line.value("kms_key_id", ""),
                      line.value("storage_class", "")}};
}

Error Damaged(const std::string& location) {
  return {ErrorCode::kCorrupt, fmt::format("'{}' is damaged", location),
          Hint{"this backup cannot be used; make a new one in an empty place"}};
}

Listing Parse(std::string_view text, const std::string& location) {
  const Json head = Json::parse(text.substr(0, text.find('\n')));
  if (head.at("format") > kFormat) {
    throw Error(ErrorCode::kUnsupported,
                fmt::format("'{}' is of a later format than this Tarn reads", location),
                Hint{"use a newer release of Tarn"});
  }
  const std::size_t last_line = text.rfind('\n', text.size() - 2) + 1;
  Listing listing{.lake = head.at("lake"),
                  .time = head.at("time"),
                  .folders = head.at("folders"),
                  .checksum = Json::parse(text.substr(last_line)).at("sha256")};
  if (listing.checksum != Sha256(text.substr(0, last_line))) throw Damaged(location);
  for (const auto line : text.substr(0, last_line - 1) | std::views::split('\n') | std::views::drop(1)) {
    const Entry& entry = listing.entries.emplace_back(Decode(Json::parse(line.begin(), line.end())));
    const bool escapes = catalog::HasDotSegment(entry.in_folder() ? "/" + entry.path : entry.path) ||
                         (entry.permissions != 0 && !entry.in_folder());
    if (escapes || entry.object.find('/') != std::string::npos) throw Damaged(location);
  }
  if (std::ranges::count(listing.entries, std::string_view(kCatalogFile), &Entry::path) != 1)
    throw Damaged(location);
  return listing;
}

}  // namespace

std::string LocateBackup(const storage::ObjectStore& store, const std::string& location) {
  if (location.empty()) throw Error(ErrorCode::kUsage, "the backup's location is empty");
  return catalog::RealLocation(store.Resolve(location));
}

std::optional<Listing> ReadListing(storage::ObjectStore& store, const std::string& backup) {
  const std::string location = backup + "/" + kListingName;
  if (!store.Stat(location)) return std::nullopt;
  try {
    return Parse(store.Read(location), location);
  } catch (const Json::exception&) {
    throw Damaged(location);
  }
}

void WriteListing(storage::ObjectStore& store, const std::string& backup, const Listing& listing) {
  const Json head = {
      {"format", kFormat}, {"lake", listing.lake}, {"time", listing.time}, {"folders", listing.folders}};
  std::string text = head.dump() + '\n';
  for (const Entry& entry : listing.entries) {
    try {
      text += Encode(entry).dump() + '\n';
    } catch (const Json::type_error&) {
      throw Error(ErrorCode::kUnsupported, fmt::format("the name '{}' is not UTF-8", entry.path),
                  Hint{"rename the file"});
    }
  }
  text += Json{{"sha256", Sha256(text)}}.dump() + '\n';
  store.Write(backup + "/" + kListingName, text);
}

}  // namespace tarn::lake::backup
