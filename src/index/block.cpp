#include "index/block.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>

#include "index/bits.h"

namespace tarn::index {
namespace {

constexpr int kCountBits = 11;
constexpr std::size_t kMostKeys = std::size_t{1} << kCountBits;
constexpr std::size_t kEnoughPostings = 16384;
constexpr std::size_t kSample = 256;

/// How one kind of number is spelt throughout a block.
struct Code {
  static Code Read(BitReader& in) { return {in.Take(1) == 1, in.TakeWidth()}; }
  [[gnu::always_inline]] void Write(BitWriter& out) const {
    out.Put(rice ? 1 : 0, 1);
    out.Put(bits, kWidthBits);
  }

  [[gnu::always_inline]] void Put(BitWriter& out, std::uint64_t number) const {
    if (!rice && bits == 0) return;
    rice ? out.PutRice(number, bits) : out.Put(number, bits);
  }
  std::uint64_t Take(BitReader& in) const { return rice ? in.TakeRice(bits) : in.Take(bits); }

  bool rice = false;
  int bits = 0;
};

int RiceSize(int width, int bits) {
  if (width - bits >= std::bit_width<unsigned>(kRiceEscape)) return kRiceEscape + kWidthBits + width;
  return bits + 1 + (width > bits ? ((3 << (width - bits)) - 2) / 4 : 0);
}

/// About the shortest code for some numbers, from the widths of a sample.
Code ChooseCode(std::span<const std::uint64_t> numbers) {
  const int widest =
      std::bit_width(std::reduce(numbers.begin(), numbers.end(), std::uint64_t{0}, std::bit_or()));
  std::array<std::size_t, kTermBits + 1> by_width{};
  std::size_t least = 0;
  for (std::size_t at = 0; at < numbers.size(); at += 1 + (numbers.size() / kSample), least += widest)
    ++by_width[std::bit_width(numbers[at])];
  Code best{false, widest};
  for (int bits = 0; bits < widest; ++bits) {
    std::size_t size = 0;
    for (int width = 0; width <= widest; ++width) size += by_width[width] * RiceSize(width, bits);
    if (size < least) best = {true, bits};
    least = std::min(least, size);
  }
  return best;
}

/// A lone file is spelt in full, and several as the gaps between them.
Code CodeOfFiles(std::size_t count, std::size_t file_count) {
  if (count == 1) return {false, std::bit_width(file_count - 1)};
  return {true, std::max(std::bit_width(file_count) - std::bit_width(count) - 1, 0)};
}

/// The slots of a block's keys, the commonest first.
std::vector<std::size_t> SlotsByUse(const Block& block) {
  std::vector<std::size_t> uses;
  std::vector<std::size_t> slots;
  for (const Key key : block.keys) {
    if (SlotOf(key) >= uses.size()) uses.resize(SlotOf(key) + 1);
    if (uses[SlotOf(key)]++ == 0) slots.push_back(SlotOf(key));
  }
  std::ranges::stable_sort(slots, std::greater(), [&](std::size_t slot) { return uses[slot]; });
  return slots;
}

std::string Encode(const Block& block, std::size_t file_count) {
  BitWriter out;
  out.Put(block.keys.size() - 1, kCountBits);
  out.Put(TermOf(block.keys.front()), kTermBits);
  const std::vector<std::size_t> slots = SlotsByUse(block);
  std::vector<std::size_t> ranks(std::ranges::max(slots) + 1);
  out.Put(slots.size() - 1, kCountBits);
  for (std::size_t rank = 0; rank < slots.size(); ++rank) {
    out.Put(slots[rank], kSlotBits);
    ranks[slots[rank]] = rank;
  }

  const std::size_t keys = block.keys.size();
  std::vector<std::uint64_t> gaps(keys);
  std::vector<std::uint64_t> slot_ranks(keys);
  std::vector<std::uint64_t> counts(keys);
  for (std::size_t entry = 0; entry < keys; ++entry) {
    gaps[entry] = TermOf(block.keys[entry]) - TermOf(block.keys[entry == 0 ? 0 : entry - 1]);
    slot_ranks[entry] = ranks[SlotOf(block.keys[entry])];
    counts[entry] = block.FilesOf(entry).size() - 1;
  }
  const Code gap_code = ChooseCode(gaps);
  const Code rank_code = ChooseCode(slot_ranks);
  const Code count_code = ChooseCode(counts);
  for (const Code code : {gap_code, rank_code, count_code}) code.Write(out);

  for (std::size_t entry = 0; entry < keys; ++entry) {
    gap_code.Put(out, gaps[entry]);
    rank_code.Put(out, slot_ranks[entry]);
    count_code.Put(out, counts[entry]);
    const std::span<const std::uint32_t> files = block.FilesOf(entry);
    const Code code = CodeOfFiles(files.size(), file_count);
    for (std::uint32_t next = 0; const std::uint32_t file : files) {
      code.Put(out, file - next);
      next = file + 1;
    }
  }
  return std::move(out).Finish();
}

}  // namespace

void DecodeBlock(std::string_view bytes, std::size_t file_count, std::size_t slot_count, Block& block) {
  block.Clear();
  BitReader in(bytes);
  const std::size_t keys = in.Take(kCountBits) + 1;
  Term term = in.Take(kTermBits);
  std::vector<std::size_t> slots(in.Take(kCountBits) + 1);
  for (std::size_t& slot : slots) {
    slot = in.Take(kSlotBits);
    if (slot >= slot_count) ThrowMalformed();
  }
  const Code gaps = Code::Read(in);
  const Code ranks = Code::Read(in);
  const Code counts = Code::Read(in);

  for (std::size_t entry = 0; entry < keys; ++entry) {
    term += gaps.Take(in);
    const std::size_t rank = ranks.Take(in);
    const std::size_t count = counts.Take(in) + 1;
    if (term >> kTermBits != 0 || rank >= slots.size() || count > file_count ||
        block.files.size() >= kEnoughPostings)
      ThrowMalformed();
    const Key key = KeyOf(term, slots[rank]);
    if (entry > 0 && key <= block.keys.back()) ThrowMalformed();
    block.keys.push_back(key);
    const Code code = CodeOfFiles(count, file_count);
    for (std::uint64_t next = 0, left = count; left > 0; --left, ++next) {
      next += code.Take(in);
      if (next >= file_count) ThrowMalformed();
      block.files.push_back(static_cast<std::uint32_t>(next));
    }
    block.ends.push_back(static_cast<std::uint32_t>(block.files.size()));
  }
  if (!in.AtEnd()) ThrowMalformed();
}

void BlockEncoder::Begin(Key key) {
  // Each space has gaps of its own size.
  if (block_.keys.size() == kMostKeys || block_.files.size() >= kEnoughPostings ||
      (!block_.keys.empty() && TermOf(key ^ block_.keys.back()) >> kSpaceShift != 0))
    Flush();
  block_.keys.push_back(key);
  block_.ends.push_back(static_cast<std::uint32_t>(block_.files.size()));
}

void BlockEncoder::Flush() {
  if (block_.keys.empty()) return;
  sink_(Encode(block_, file_count_), block_.keys.front(), block_.keys.back());
  block_.Clear();
}

}  // namespace tarn::index
