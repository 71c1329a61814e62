#include "detect/live/successors.h"

#include <algorithm>
#include <bitset>
#include <unordered_map>
#include <utility>

namespace tarn::detect {
namespace {

struct KeyedRow {
  std::uint64_t key = 0;
  const RowSet::File* file = nullptr;
  std::size_t row = 0;
};

/// Nothing for a row that can be paired with no other.
using KeyOf = std::function<std::optional<std::uint64_t>(const RowDigest&)>;

struct Pairing {
  Successors successors;
  /// The keys left no doubt, and agree with the writer's count.
  bool exact = true;
};

Pairing PairBy(const RowDigests& digests, const Rewrite& rewrite, const KeyOf& key_of) {
  struct Tally {
    std::int64_t seen = 0;
    std::int64_t unseen = 0;
    std::int64_t came = 0;

    std::int64_t surplus() const { return std::max<std::int64_t>(0, came - seen - unseen); }
  };
  std::unordered_map<std::uint64_t, Tally> tallies;
  for (const auto& [rows, counter] :
       {std::pair(&rewrite.seen, &Tally::seen), {&rewrite.unseen, &Tally::unseen}}) {
    digests.Scan(*rows, [&](const RowSet::File&, std::size_t, const RowDigest& digest) {
      if (const auto key = key_of(digest)) ++(tallies[*key].*counter);
    });
  }
  Pairing pairing;
  std::int64_t surplus = 0;
  std::vector<KeyedRow> paired;
  digests.Scan(rewrite.came, [&](const RowSet::File& file, std::size_t row, const RowDigest& digest) {
    const auto key = key_of(digest);
    if (key && tallies.contains(*key)) {
      ++tallies[*key].came;
      paired.push_back({*key, &file, row});
    } else {
      ++surplus;
      pairing.successors.inserted.AddRow(file, row);
    }
  });
  for (const auto& [key, tally] : tallies) {
    surplus += tally.surplus();
    if (tally.surplus() > 0 || (tally.seen > 0 && tally.unseen > 0)) pairing.exact = false;
  }
  // A new row has the key of one that was deleted, and nothing says which.
  if (surplus < rewrite.inserted.value_or(0)) return {{.inserted = rewrite.came}, false};
  pairing.exact = pairing.exact && surplus == rewrite.inserted;
  for (const auto& [key, file, row] : paired) {
    const Tally& tally = tallies.at(key);
    if (tally.surplus() > 0) {
      pairing.successors.inserted.AddRow(*file, row);
    } else if (tally.unseen > 0) {
      pairing.successors.of_unseen.AddRow(*file, row);
    }
  }
  return pairing;
}

/// The parts that the commit seems to have left alone: what they held on one side, they hold on the other.
std::bitset<RowDigest::kParts> StableParts(const RowDigests& digests, const Rewrite& rewrite) {
  constexpr std::size_t kBuckets = 65521;
  std::vector<std::vector<int>> balances(RowDigest::kParts, std::vector<int>(kBuckets));
  for (const auto& [rows, sign] : {std::pair(&rewrite.seen, -1), {&rewrite.unseen, -1}, {&rewrite.came, 1}}) {
    digests.Scan(*rows, [&](const RowSet::File&, std::size_t, const RowDigest& digest) {
      for (std::size_t part = 0; part < RowDigest::kParts; ++part)
        balances[part][digest.parts[part] % kBuckets] += sign;
    });
  }
  std::bitset<RowDigest::kParts> stable;
  for (std::size_t part = 0; part < RowDigest::kParts; ++part) {
    const auto [least, most] = std::ranges::minmax(balances[part]);
    stable[part] = least >= 0 || most <= 0;
  }
  return stable;
}

}  // namespace

RowSet TakeEqual(const RowDigests& digests, RowSet& first, RowSet& second) {
  if (first.empty() || second.empty()) return {};
  std::vector<KeyedRow> rows;
  digests.Scan(first, [&](const RowSet::File& file, std::size_t row, const RowDigest& digest) {
    rows.push_back({digest.Hash(), &file, row});
  });
  std::ranges::sort(rows, {}, &KeyedRow::key);
  RowSet of_first;
  RowSet of_second;
  digests.Scan(second, [&](const RowSet::File& file, std::size_t row, const RowDigest& digest) {
    // Those that are taken have no file, and come first among their equals.
    const auto equal = std::ranges::equal_range(rows, digest.Hash(), {}, &KeyedRow::key);
    const auto twin = std::ranges::partition_point(equal, std::logical_not(), &KeyedRow::file);
    if (twin == equal.end()) return;
    of_first.AddRow(*std::exchange(twin->file, nullptr), twin->row);
    of_second.AddRow(file, row);
  });
  second.Subtract(of_second);
  return first.Subtract(of_first);
}

Successors FindSuccessors(const RowDigests& digests, const Rewrite& rewrite) {
  const std::int64_t gone = rewrite.seen.size() + rewrite.unseen.size();
  if (gone == 0) return {.inserted = rewrite.came};
  // Without a count to check it against, a time alone is too little to call an event seen.
  Pairing by_identity =
      PairBy(digests, rewrite, [&](const RowDigest& digest) -> std::optional<std::uint64_t> {
        if (!rewrite.inserted && digest.uid == 0) return std::nullopt;
        return RowDigest{.time = digest.time, .uid = digest.uid}.Hash();
      });
  if (by_identity.exact || !rewrite.inserted) return std::move(by_identity.successors);

  const std::bitset<RowDigest::kParts> stable = StableParts(digests, rewrite);
  // Deletions beside insertions make every telling part look changed.
  const bool deletes = rewrite.came.size() - *rewrite.inserted != gone;
  const auto unchanged_values = [&](const RowDigest& digest) {
    RowDigest kept{.time = deletes ? digest.time : 0};
    for (std::size_t part = 0; part < RowDigest::kParts; ++part)
      kept.parts[part] = stable[part] ? digest.parts[part] : 0;
    return std::optional(kept.Hash());
  };
  return PairBy(digests, rewrite, unchanged_values).successors;
}

}  // namespace tarn::detect
