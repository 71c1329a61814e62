#include "iceberg/avro/decoder.h"

#include <string>
#include <utility>

#include "base/error.h"

namespace tarn::iceberg::avro {
namespace {

[[noreturn]] void ThrowWrongType() { ThrowDamaged("a field has the wrong type"); }

}  // namespace

void ThrowDamaged(std::string_view reason) { throw Error(ErrorCode::kCorrupt, std::string(reason)); }

const Node* Decoder::Expect(const Node& type, Kind kind) {
  const Node* actual = Resolve(type);
  if (actual != nullptr && actual->kind != kind) ThrowWrongType();
  return actual;
}

std::optional<std::int64_t> Decoder::OptionalLong(const Node& type) {
  const Node* actual = Resolve(type);
  if (actual == nullptr) return std::nullopt;
  if (actual->kind != Kind::kInt && actual->kind != Kind::kLong) ThrowWrongType();
  return Long();
}

std::optional<int> Decoder::OptionalInt(const Node& type) {
  const auto value = OptionalLong(type);
  if (!value) return std::nullopt;
  if (!std::in_range<int>(*value)) ThrowDamaged("an int is out of range");
  return static_cast<int>(*value);
}

std::optional<bool> Decoder::OptionalBoolean(const Node& type) {
  if (Expect(type, Kind::kBoolean) == nullptr) return std::nullopt;
  return Raw(1)[0] != 0;
}

std::optional<std::string_view> Decoder::OptionalBytes(const Node& type) {
  const Node* actual = Resolve(type);
  if (actual == nullptr) return std::nullopt;
  if (actual->kind == Kind::kFixed) return Raw(actual->size);
  if (actual->kind != Kind::kBytes && actual->kind != Kind::kString) ThrowWrongType();
  return Bytes();
}

void Decoder::Skip(const Node& type) {
  const Node* actual = Resolve(type);
  if (actual == nullptr) return;
  switch (actual->kind) {
    case Kind::kBoolean:
      Raw(1);
      break;
    case Kind::kFloat:
      Raw(sizeof(float));
      break;
    case Kind::kDouble:
      Raw(sizeof(double));
      break;
    case Kind::kFixed:
      Raw(actual->size);
      break;
    case Kind::kBytes:
    case Kind::kString:
      Bytes();
      break;
    case Kind::kRecord:
      for (const Node& field : actual->children) Skip(field);
      break;
    case Kind::kArray:
    case Kind::kMap:
      for (Block block = NextBlock(); block.count > 0; block = NextBlock()) SkipRest(block, *actual);
      break;
    default:
      Long();
  }
}

Decoder::Block Decoder::NextBlock() {
  const std::int64_t count = Long();
  Block block{.count = count < 0 ? 0 - static_cast<std::size_t>(count) : static_cast<std::size_t>(count)};
  if (count < 0) {
    const auto size = static_cast<std::size_t>(Long());
    if (size > remaining()) ThrowDamaged("it ends too early");
    block.remaining_after = remaining() - size;
  }
  // No item that Iceberg stores takes less than a byte.
  if (block.count > remaining()) ThrowDamaged("an array has more items than bytes");
  return block;
}

void Decoder::SkipRest(const Block& block, const Node& collection) {
  if (block.remaining_after) {
    if (remaining() < *block.remaining_after) ThrowDamaged("an array is longer than it says");
    Raw(remaining() - *block.remaining_after);
    return;
  }
  for (std::size_t i = 0; i < block.count; ++i) {
    const std::size_t before = remaining();
    if (collection.kind == Kind::kMap) Bytes();
    Skip(collection.children[0]);
    if (remaining() == before) return;  // Then the other items are empty too.
  }
}

}  // namespace tarn::iceberg::avro
