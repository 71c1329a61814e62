// After a D, a segment's directory. Otherwise the counts of files and slots, and a block.
#include <algorithm>

#include "fuzz/fuzz.h"
#include "index/directory.h"

namespace tarn::index {
namespace {

void Try(std::string_view input) {
  if (input.size() < 2) return;
  if (input[0] == 'D') {
    const std::string again = Directory::Parse(input.substr(1)).Serialize();
    return fuzz::Require(Directory::Parse(again).Serialize() == again,
                         "a directory changes as it is written");
  }
  const std::size_t files = static_cast<std::uint8_t>(input[0]);
  const std::size_t slots = static_cast<std::uint8_t>(input[1]);
  Block block;
  DecodeBlock(input.substr(2), files, slots, block);
  fuzz::Require(std::ranges::adjacent_find(block.keys, std::greater_equal()) == block.keys.end(),
                "keys do not rise");
  for (std::size_t entry = 0; entry < block.keys.size(); ++entry) {
    fuzz::Require(SlotOf(block.keys[entry]) < slots, "a key has no slot");
    for (const std::uint32_t file : block.FilesOf(entry)) fuzz::Require(file < files, "a key names no file");
  }
}

}  // namespace
}  // namespace tarn::index

void tarn::fuzz::Try(std::string_view input) { index::Try(input); }
