#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <array>
#include <optional>
#include <random>

#include "base/text.h"
#include "index/directory.h"
#include "index/parts.h"
#include "index/words.h"
#include "unit/index/indexed_table.h"

namespace tarn::index {
namespace {

using namespace tarn::testing;  // NOLINT(google-build-using-namespace)
using Op = Probe::Op;

/// A case draws thousands of numbers, which rapidcheck's own generators are slow to give.
std::mt19937_64 dice;  // NOLINT(*-random-generator-seed): SeedDice() seeds it
void SeedDice() { dice.seed(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()))); }
std::size_t Below(std::size_t limit) { return dice() % limit; }

/// Few enough pieces that texts often meet: a name in its surroundings, or the same pieces in any order.
std::string AnyText() {
  using Pieces = std::vector<std::string>;
  static const std::vector<Pieces> places = {
      {"https://", "//", "<", "CORP\\", "[", " "},
      {"mira@", "www.", "a.b.c.d.e.f.g.", "::ffff:", ".", "7"},
      {"192.0.2.7", "192.0.2.200", "198.51.100.7", "::FFFF:c000:207", "2001:db8::1", "2001:DB8:0::1",
       "2001:db8:5::9", "::", "example", "EXAMPLE.com", "mira", "é.org", std::string(1, '\0'), "\xff"},
      {".", "]", "%eth0", ".com", ":443"},
      {"/24", "/120", "/0", "/a.b", ">", "?x", " in"}};
  const bool in_order = Below(4) > 0;
  std::string text;
  for (std::size_t place = 0; place < places.size(); ++place) {
    const Pieces& pieces = places[in_order ? place : Below(places.size())];
    if ((in_order && place == 2) || Below(3) == 0) text += pieces[Below(pieces.size())];
  }
  return text;
}

using Address = std::array<std::uint8_t, 16>;

std::optional<Address> AddressOf(const std::string& text) {
  Address bytes{};
  const bool parsed = inet_pton(AF_INET6, text.c_str(), bytes.data()) == 1 ||
                      (text.find(':') == std::string::npos &&
                       inet_pton(AF_INET6, ("::ffff:" + text).c_str(), bytes.data()) == 1 &&
                       text.find('.') != std::string::npos);
  return parsed && text.find('\0') == std::string::npos ? std::optional(bytes) : std::nullopt;
}

bool InNetwork(const std::string& text, const std::string& cidr) {
  const std::size_t slash = cidr.find('/');
  const auto address = AddressOf(text.substr(0, text.find('/')));
  const auto network = AddressOf(cidr.substr(0, slash));
  if (!address || !network || slash == std::string::npos) return false;
  const int bits = static_cast<int>(std::strtol(&cidr[slash + 1], nullptr, 10)) +
                   (cidr.find(':') == std::string::npos ? 96 : 0);
  for (int bit = 0; bit < std::min(bits, 128); ++bit) {
    if ((((*address)[bit / 8] ^ (*network)[bit / 8]) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::string Plain(std::string_view text) { return ToLower(text.substr(0, text.find_last_not_of('.') + 1)); }

std::set<std::string> WordsOf(std::string_view text) {
  std::set<std::string> words;
  ForEachWord(text, [&](std::string_view word) { words.insert(ToLower(word)); });
  return words;
}

/// What lookup.h promises, written without terms.
bool Meets(Op op, const std::string& text, const std::string& value) {
  const std::string name = Plain(text);
  const std::string sought = Plain(value);
  if (op == Op::kEquals) return name == sought || (AddressOf(name) && AddressOf(name) == AddressOf(sought));
  if (op == Op::kInNetwork) return InNetwork(text, value);
  if (op == Op::kInDomain)
    return name == sought || name.ends_with("." + sought) || name.ends_with("@" + sought);
  return std::ranges::includes(WordsOf(text), WordsOf(value));
}

/// As if any of a file's cells could share a row.
bool MayHold(const Probe& probe, Cells& cells) {
  const auto holds = [&](const Probe& child) { return MayHold(child, cells); };
  if (probe.op == Op::kAnd) return std::ranges::all_of(probe.children, holds);
  if (probe.op == Op::kOr) return std::ranges::any_of(probe.children, holds);
  for (const int field : probe.field_ids) {
    for (const std::string& cell : cells[field]) {
      std::vector<std::string> parts = {cell};
      if (field == kIp || field == kHost)
        parts = {cell, std::string(HostOf(cell)), std::string(AccountOf(cell))};
      for (const std::string& part : parts) {
        if (std::ranges::any_of(probe.values,
                                [&](const auto& value) { return Meets(probe.op, part, value); }))
          return true;
      }
    }
  }
  return false;
}

/// Mostly a stored text, a part of it, or the end of either.
std::string AnyValue(const std::vector<std::string>& cells) {
  if (cells.empty() || Below(4) == 0) return AnyText();
  const std::string& cell = cells[Below(cells.size())];
  std::string_view part = std::array<std::string_view, 3>{cell, HostOf(cell), AccountOf(cell)}[Below(3)];
  if (Below(2) == 0) part.remove_prefix(part.find_first_of(".@ ", Below(part.size() + 1)) + 1);
  return Below(2) == 0 ? ToLower(part) : std::string(part);
}

Probe AnyProbe(std::vector<Cells>& contents, int depth = 2) {
  Probe probe{static_cast<Op>(depth > 0 ? Below(6) : 2 + Below(4))};
  for (std::size_t left = 1 + Below(2); left > 0; --left) {
    if (probe.op == Op::kAnd || probe.op == Op::kOr) {
      probe.children.push_back(AnyProbe(contents, depth - 1));
      continue;
    }
    const int field = probe.field_ids.emplace_back(1 + static_cast<int>(Below(kMessage)));
    std::string& value = probe.values.emplace_back(AnyValue(contents[Below(contents.size())][field]));
    if (probe.op == Op::kInNetwork)
      value = fmt::format("{}/{}", HostOf(value), Below(Below(2) == 0 ? 33 : 129));
  }
  return probe;
}

std::vector<Cells> FillAtRandom(IndexedTable& table, std::size_t most_commits) {
  std::vector<Cells> all;
  for (std::size_t commits = 1 + Below(most_commits); commits > 0; --commits) {
    std::vector<Cells> files(1 + Below(2));
    for (Cells& cells : files) {
      for (std::size_t left = Below(12); left > 0; --left)
        cells[1 + static_cast<int>(Below(kMessage))].push_back(AnyText());
      all.push_back(cells);
    }
    table.Write(files, /*indexed=*/Below(8) > 0, 1 + Below(2));
  }
  return all;
}

std::string Describe(const Probe& probe) {
  std::string text = fmt::format("({} {} {}", static_cast<int>(probe.op), probe.field_ids, probe.values);
  for (const Probe& child : probe.children) text += Describe(child);
  return text + ")";
}

void RequireNoFalseNegative(IndexedTable& table, std::vector<Cells>& contents, int probes) {
  for (; probes > 0; --probes) {
    const Probe probe = AnyProbe(contents);
    const Numbers kept = table.Kept(probe);
    for (std::size_t file = 0; file < contents.size(); ++file) {
      if (!kept.contains(file) && MayHold(probe, contents[file]))
        RC_FAIL(fmt::format("{} skips {}", Describe(probe), contents[file]));
    }
  }
}

void Damage(std::string& bytes) {
  const std::size_t at = Below(bytes.size());
  switch (Below(4)) {
    case 0:
      return bytes.resize(at);
    case 1:
      bytes.erase(at, 1 + Below(8));
      return;
    case 2:
      bytes.insert(at, 1 + Below(8), '\xff');
      return;
    default:
      bytes[at] = static_cast<char>(bytes[at] ^ (1 << Below(8)));
  }
}

RC_GTEST_PROP(IndexProperties, NoFileWithAMatchIsSkipped, ()) {
  SeedDice();
  IndexedTable table;
  std::vector<Cells> contents = FillAtRandom(table, 10);
  RequireNoFalseNegative(table, contents, 150);
}

RC_GTEST_PROP(IndexProperties, DamageIsFoundAndMendedAndSkipsNothingWrongly, ()) {
  SeedDice();
  IndexedTable table;
  std::vector<Cells> contents = FillAtRandom(table, 3);
  table.Append(table.files);
  const std::vector<storage::ObjectInfo> objects = table.Objects();
  RC_PRE(!objects.empty());
  const std::string victim = objects[Below(objects.size())].location;
  std::string bytes = table.store->Read(victim);
  Damage(bytes);
  table.store->Write(victim, bytes);

  RequireNoFalseNegative(table, contents, 20);
  RC_ASSERT(table.Check(Depth::kChecksums).damaged == std::vector{victim});
  Update(*table.store, table.metadata(), Depth::kChecksums);
  const Health health = table.Check();
  RC_ASSERT(health.damaged.empty() && health.covered_files == std::ssize(contents));
  RequireNoFalseNegative(table, contents, 20);
}

RC_GTEST_PROP(IndexProperties, BlocksGiveBackTheirPostings, ()) {
  SeedDice();
  const std::size_t file_count = 1 + Below(300);
  std::set<std::pair<Key, std::uint32_t>> postings;
  for (std::size_t left = Below(200); left > 0; --left) {
    const Key key = KeyOf(Below(std::size_t{1} << Below(kTermBits)), Below(2) == 0 ? 0 : Below(kMostSlots));
    for (std::size_t file = Below(file_count), step = 1 + Below(400); file < file_count; file += step)
      postings.emplace(key, file);
  }
  std::set<std::pair<Key, std::uint32_t>> decoded;
  BlockEncoder encoder(file_count, [&](const std::string& bytes, Key /*first*/, Key /*last*/) {
    Block block;
    DecodeBlock(bytes, file_count, kMostSlots, block);
    for (std::size_t entry = 0; entry < block.keys.size(); ++entry) {
      for (const std::uint32_t file : block.FilesOf(entry)) decoded.emplace(block.keys[entry], file);
    }
  });
  for (const auto& [key, file] : postings) encoder.Add(key, file);
  encoder.Flush();
  const bool same = decoded == postings;
  RC_ASSERT(same);
}

// Whoever can write to the table's folder can make the checksums agree.
RC_GTEST_PROP(IndexProperties, WhatPassesItsChecksumIsStillKeptInBounds, ()) {
  SeedDice();
  constexpr std::size_t kFiles = 5;
  Directory directory{.slots = {{1}, {2}}};
  for (std::size_t file = 0; file < kFiles; ++file) directory.AddFile({file}, {9, directory.slots}, 0);
  std::string encoded;
  BlockEncoder encoder(kFiles, [&](const std::string& bytes, Key first, Key last) {
    encoded = bytes;
    directory.blocks.push_back({first, last, 0, std::ssize(bytes)});
  });
  for (Term term = 0; term < 30; ++term) encoder.Add(KeyOf(term * term, term % 2), term % kFiles);
  encoder.Flush();
  const std::string serialized = directory.Serialize();

  for (int round = 0; round < 50; ++round) {
    std::string bytes = round % 2 == 0 ? encoded : serialized;
    Damage(bytes);
    try {
      if (round % 2 == 0) {
        Block block;
        DecodeBlock(bytes, kFiles, 2, block);
        RC_ASSERT(std::ranges::max(block.files) < kFiles && std::ranges::is_sorted(block.keys));
        for (const Key key : block.keys) RC_ASSERT(SlotOf(key) < std::size_t{2});
      } else {
        const Directory parsed = Directory::Parse(bytes);
        for (const Directory::File& file : parsed.files) RC_ASSERT(file.coverage < parsed.coverages.size());
      }
    } catch (const Error& error) {
      RC_ASSERT(error.code() == ErrorCode::kCorrupt);
    }
  }
}

}  // namespace
}  // namespace tarn::index
