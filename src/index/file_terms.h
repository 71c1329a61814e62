#pragma once

#include <parquet/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "index/segment.h"

namespace tarn::index {

/// The keys of one data file, gathered from its cells. They are kept encoded, at about three bytes each.
class FileTerms {
 public:
  /// A slot is a place in the folder's fields. Must not outlive it.
  explicit FileTerms(const Folder& folder) : folder_(folder), maker_(folder.seed) {}

  /// -1 if the field is not indexed.
  int SlotFor(int field_id) const;
  void Add(int slot, std::span<const parquet::ByteArray> cells);
  /// Gives up its working memory. More may be added afterwards.
  void Pack();

  /// Of what is packed.
  std::size_t bytes() const { return bytes_; }
  /// Adds sources of what is packed, as the postings of `file`. They must not outlive this.
  void AddSources(int file, std::vector<PostingSource>& sources) const;
  std::size_t source_count() const { return runs_.size(); }

 private:
  /// Encoded blocks.
  using Run = std::vector<std::string>;

  void AddCell(int slot, Scheme scheme, std::string_view cell);
  void EndRun();
  BlockEncoder EncoderInto(Run& run);

  const Folder& folder_;
  TermMaker maker_;
  std::vector<Term> terms_;
  std::vector<Key> keys_;
  /// Keys that were added lately, by their hash, since most cells and words come again soon.
  std::vector<Key> recent_;
  std::vector<Run> runs_;
  std::size_t bytes_ = 0;
};

/// Files that wait to be written as one segment.
class FileBatch {
 public:
  /// `terms` are packed. `highest_field_id` is as in Coverage.
  void Add(const iceberg::DataFile& file, int highest_field_id, FileTerms terms);

  bool full() const;
  /// Returns the size of the segment, or 0 if there are no files.
  std::int64_t Write(const Folder& folder) const;

 private:
  struct File {
    FileId id;
    int highest_field_id;
    FileTerms terms;
  };

  std::vector<File> files_;
  std::size_t bytes_ = 0;
  std::size_t sources_ = 0;
};

}  // namespace tarn::index
