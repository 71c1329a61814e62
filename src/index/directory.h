#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "index/block.h"
#include "index/file_id.h"

namespace tarn::index {

/// What a file's entry can answer for.
struct Coverage {
  /// Whether the file has no term in this field beyond those that are stored.
  bool Covers(const IndexedField& field) const;
  bool CoversAll(const std::vector<IndexedField>& wanted) const;

  bool operator==(const Coverage&) const = default;

  /// A field with a higher id was added after the file was written, and is NULL in it.
  int highest_field_id = 0;
  std::vector<IndexedField> fields;  ///< Sorted.
};

/// The end of a segment, which says what the rest holds.
struct Directory {
  struct File {
    FileId id;
    std::size_t coverage = 0;
    Micros indexed = 0;
  };
  struct BlockPlace {
    Key first = 0;
    Key last = 0;
    std::int64_t offset = 0;
    std::int64_t size = 0;
    std::uint64_t checksum = 0;
  };

  /// Throws kCorrupt. Takes memory in proportion to `bytes`.
  static Directory Parse(std::string_view bytes);
  std::string Serialize() const;

  /// Returns the file's number. `slots` must have the fields of `coverage`.
  int AddFile(const FileId& id, const Coverage& coverage, Micros indexed);
  /// -1 if the field has none.
  int SlotFor(const IndexedField& field) const;
  const Coverage& CoverageOf(const File& file) const { return coverages[file.coverage]; }

  std::vector<IndexedField> slots;  ///< Sorted.
  std::vector<Coverage> coverages;
  std::vector<File> files;
  std::vector<BlockPlace> blocks;  ///< In order of key and of offset, from 0 and without gaps.
};

}  // namespace tarn::index
