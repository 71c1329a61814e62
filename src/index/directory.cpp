#include "index/directory.h"

#include <algorithm>
#include <limits>

#include "base/limits.h"
#include "iceberg/avro/decoder.h"
#include "iceberg/avro/encoder.h"
#include "index/bits.h"

namespace tarn::index {
namespace {

using iceberg::avro::Decoder;
using iceberg::avro::Encoder;

constexpr std::size_t kMostBlockBytes = 16 * kMiB;
constexpr std::size_t kIntLimit = std::size_t{std::numeric_limits<int>::max()} + 1;

template <typename Value>
void PutBytesOf(Encoder& out, const Value& value) {
  out.Raw({reinterpret_cast<const char*>(&value), sizeof value});
}

template <typename Value>
Value TakeBytesOf(Decoder& in) {
  Value value;
  in.Raw(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

std::size_t TakeBelow(Decoder& in, std::size_t limit) {
  const auto number = static_cast<std::size_t>(in.Long());
  if (number >= limit) ThrowMalformed();
  return number;
}

/// Of items that take at least a byte each.
std::size_t TakeCount(Decoder& in) { return TakeBelow(in, in.remaining()); }

/// Rising numbers are stored as differences, which may wrap.
class Series {
 public:
  void Put(Encoder& out, std::uint64_t number) {
    out.Long(static_cast<std::int64_t>(number - last_));
    last_ = number;
  }
  std::uint64_t Take(Decoder& in) { return last_ += static_cast<std::uint64_t>(in.Long()); }

 private:
  std::uint64_t last_ = 0;
};

void AddInOrder(std::vector<IndexedField>& fields, const IndexedField& field) {
  if (!fields.empty() && fields.back() >= field) ThrowMalformed();
  fields.push_back(field);
}

}  // namespace

bool Coverage::Covers(const IndexedField& field) const {
  return field.id > highest_field_id || std::ranges::binary_search(fields, field);
}

bool Coverage::CoversAll(const std::vector<IndexedField>& wanted) const {
  return std::ranges::all_of(wanted, [&](const IndexedField& field) { return Covers(field); });
}

Directory Directory::Parse(std::string_view bytes) {
  Decoder in(bytes);
  Directory directory;
  for (std::size_t left = TakeBelow(in, kMostSlots + 1); left > 0; --left) {
    const auto id = static_cast<int>(TakeBelow(in, kIntLimit));
    const auto scheme = static_cast<Scheme>(TakeBelow(in, static_cast<std::size_t>(Scheme::kWords) + 1));
    AddInOrder(directory.slots, {id, scheme});
  }
  for (std::size_t left = TakeCount(in); left > 0; --left) {
    Coverage& coverage = directory.coverages.emplace_back();
    coverage.highest_field_id = static_cast<int>(TakeBelow(in, kIntLimit));
    for (std::size_t fields = TakeCount(in); fields > 0; --fields)
      AddInOrder(coverage.fields, directory.slots[TakeBelow(in, directory.slots.size())]);
  }
  Series times;
  for (std::size_t left = TakeCount(in); left > 0; --left) {
    directory.files.push_back({TakeBytesOf<FileId>(in), TakeBelow(in, directory.coverages.size()),
                               static_cast<Micros>(times.Take(in))});
  }
  Series keys;
  std::int64_t offset = 0;
  for (std::size_t left = TakeCount(in); left > 0; --left) {
    const BlockPlace block{keys.Take(in), keys.Take(in), offset,
                           static_cast<std::int64_t>(TakeBelow(in, kMostBlockBytes)),
                           TakeBytesOf<std::uint64_t>(in)};
    if (block.size == 0 || block.last < block.first ||
        (offset > 0 && block.first <= directory.blocks.back().last))
      ThrowMalformed();
    directory.blocks.push_back(block);
    offset += block.size;
  }
  if (in.remaining() > 0) ThrowMalformed();
  return directory;
}

std::string Directory::Serialize() const {
  Encoder out;
  out.Long(std::ssize(slots));
  for (const IndexedField& field : slots) {
    out.Long(field.id);
    out.Long(static_cast<int>(field.scheme));
  }
  out.Long(std::ssize(coverages));
  for (const Coverage& coverage : coverages) {
    out.Long(coverage.highest_field_id);
    out.Long(std::ssize(coverage.fields));
    for (const IndexedField& field : coverage.fields) out.Long(SlotFor(field));
  }
  out.Long(std::ssize(files));
  for (Series times; const File& file : files) {
    PutBytesOf(out, file.id);
    out.Long(static_cast<std::int64_t>(file.coverage));
    times.Put(out, file.indexed);
  }
  out.Long(std::ssize(blocks));
  for (Series keys; const BlockPlace& block : blocks) {
    keys.Put(out, block.first);
    keys.Put(out, block.last);
    out.Long(block.size);
    PutBytesOf(out, block.checksum);
  }
  return out.bytes();
}

int Directory::AddFile(const FileId& id, const Coverage& coverage, Micros indexed) {
  const auto known = static_cast<std::size_t>(std::ranges::find(coverages, coverage) - coverages.begin());
  if (known == coverages.size()) coverages.push_back(coverage);
  files.push_back({id, known, indexed});
  return static_cast<int>(files.size() - 1);
}

int Directory::SlotFor(const IndexedField& field) const {
  const auto found = std::ranges::lower_bound(slots, field);
  return found != slots.end() && *found == field ? static_cast<int>(found - slots.begin()) : -1;
}

}  // namespace tarn::index
