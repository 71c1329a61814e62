#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/address.h"
#include "ingest/decode/arena.h"
#include "ingest/decode/value.h"
#include "ingest/enrich/watched_file.h"

struct MMDB_s;  // NOLINT(readability-identifier-naming): libmaxminddb's name

namespace tarn::ingest {

/// What a file of locations or of networks fills. The first identifies the rest: the country, or the number.
std::vector<FilledColumn> MaxMindColumns(LookupSpec::Format format);

class MaxMindFile final : public LoadedFile {
 public:
  /// Throws if the file cannot be read, or is of the other kind.
  explicit MaxMindFile(const LookupSpec& spec);
  ~MaxMindFile() override;
  MaxMindFile(const MaxMindFile&) = delete;
  MaxMindFile& operator=(const MaxMindFile&) = delete;

  // These throw kCorrupt where they meet damage.

  /// The place of the address's record, which many addresses share.
  std::optional<std::uint32_t> Find(const Address& address) const;
  /// A value for each of MaxMindColumns(), or nothing if OCSF could make no object of them.
  std::vector<Value> Read(std::uint32_t record, Arena& texts) const;

 private:
  Value ValueAt(std::uint32_t record, std::vector<const char*> path, Arena& texts) const;
  Error Damaged(int status) const;

  std::string name_;
  bool locations_;
  std::unique_ptr<MMDB_s> database_;
};

}  // namespace tarn::ingest
