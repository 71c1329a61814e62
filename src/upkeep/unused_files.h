#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "base/cancel.h"
#include "base/time.h"
#include "iceberg/table_metadata.h"
#include "storage/file_names.h"
#include "upkeep/locations.h"

namespace tarn::upkeep {

/// What may still need a file that a table does not refer to. A file moves on by one when every lease has
/// ended that was held just after it got there.
enum class Need : std::uint8_t {
  kWriter,  ///< Nothing shows that it was ever committed, so it may be yet.
  kReader,  ///< It can never be committed again, but a query may have planned to read it.
  kNone,
};

/// A file in a table's folder that the table does not refer to.
struct UnusedFile {
  std::string path;  ///< Below the folder, as the store lists it.
  std::int64_t size = 0;
  Micros modified = 0;
  Need need = Need::kWriter;
  /// Which of a Waiting's sets of leases it waits for.
  std::optional<std::uint16_t> wait;

  bool is_manifest_list() const {
    return storage::FileName(path).starts_with("snap-") && path.ends_with(".avro");
  }
  /// Tells it from a later file of the same name.
  Fingerprint identity() const;
};

using UnusedFiles = std::deque<UnusedFile>;

/// Sets Need::kReader for the files that the table once had, from the evidence in the files themselves, since
/// commits drop snapshots too. `before` was loaded before `folder` was listed, and `after` since.
/// Unless it is to `purge`, it takes out of `files` the old metadata files that the table asks to keep.
void FindExpired(storage::ObjectStore& store, NormalForms& forms, const std::string& folder,
                 const iceberg::TableVersion& before, const iceberg::TableVersion& after, bool purge,
                 UnusedFiles& files, const CancelToken* cancel);

}  // namespace tarn::upkeep
