#include "query/search/probe.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "index/parts.h"
#include "ingest/enrich/network.h"

namespace tarn::query::search {
namespace {

using index::FieldKind;
using index::Probe;

/// The words that every spelling of every address in it has.
std::string WordsOf(const ingest::Network& network) {
  const auto& bytes = network.first.bytes;
  const auto known = static_cast<std::size_t>(network.bits / 8);
  constexpr std::size_t kIpv4At = Address::kBitsBeforeIpv4 / 8;
  std::string words;
  if (network.first.ipv4()) {
    for (std::size_t at = kIpv4At; at < known; ++at) words += fmt::format("{} ", bytes.at(at));
    return words;
  }
  // A smaller group may be padded, and the last two may be spelt as IPv4.
  for (std::size_t at = 0; at + 2 <= std::min(known, kIpv4At); at += 2) {
    if (bytes.at(at) >= 0x10) words += fmt::format("{:02x}{:02x} ", bytes.at(at), bytes.at(at + 1));
  }
  return words;
}

/// What a field's kind lets the matcher find in it. Those that are alike share their probes.
enum class Reach : std::uint8_t { kValues, kHosts, kWords, kAccounts };

Reach ReachOf(const Leaf& leaf) {
  if (leaf.joined) return Reach::kAccounts;
  const FieldKind kind = leaf.kind.value_or(FieldKind::kWords);
  if (kind == FieldKind::kWords) return Reach::kWords;
  return HasHost(kind) ? Reach::kHosts : Reach::kValues;
}

/// False if nothing narrows where the indicator may be.
bool AddValues(const Indicator& indicator, Reach reach,
               std::map<Probe::Op, std::vector<std::string>>& values) {
  using enum Probe::Op;
  const Kind kind = indicator.kind;
  if (reach == Reach::kAccounts) {
    if (const std::size_t at = indicator.value.rfind('\\'); at != std::string::npos)
      values[kEquals].push_back(indicator.value.substr(at + 1));
    return true;
  }
  for (const std::string& spelling : indicator.spellings)
    values[reach == Reach::kWords ? kHasWords : kEquals].push_back(spelling);
  if (reach == Reach::kWords) {
    const auto network = kind <= Kind::kUrl ? ingest::Network::Parse(indicator.key) : std::nullopt;
    return !values[kHasWords].emplace_back(network ? WordsOf(*network) : indicator.key).empty();
  }
  if (kind == Kind::kAddress || kind == Kind::kNetwork) {
    if (reach != Reach::kValues)
      values[kind == Kind::kAddress ? kEquals : kInNetwork].push_back(indicator.key);
    return true;
  }
  values[kind == Kind::kDomain && reach == Reach::kHosts ? kInDomain : kEquals].push_back(indicator.key);
  if (indicator.value != indicator.key) values[kEquals].push_back(indicator.value);
  return true;
}

}  // namespace

std::optional<Probe> ProbeFor(const Scan& scan) {
  const auto may_prune = [](const Leaf* leaf) { return leaf->always_clear; };
  if (scan.deep || !std::ranges::all_of(scan.fields, may_prune)) return std::nullopt;
  std::map<Reach, std::vector<int>> fields;
  for (const Leaf* leaf : scan.fields) fields[ReachOf(*leaf)].push_back(leaf->id);
  Probe any{.op = Probe::Op::kOr};
  for (const auto& [reach, ids] : fields) {
    std::map<Probe::Op, std::vector<std::string>> values;
    for (const Indicator& indicator : scan.matcher.indicators()) {
      if (!AddValues(indicator, reach, values)) return std::nullopt;
    }
    for (auto& [op, each] : values) any.children.push_back({op, ids, std::move(each)});
  }
  return any;
}

}  // namespace tarn::query::search
