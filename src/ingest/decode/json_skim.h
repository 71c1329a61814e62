#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ingest/decode/batch.h"

namespace tarn::ingest {

/// Finds a probe's fields among the members of a JSON object, and stops at the last of them. It takes on only
/// plain cases, and spares those the parser.
class JsonSkim {
 public:
  JsonSkim(const FieldTree& fields, std::optional<std::string> absent);

  /// Fills the row that the caller has begun from padded, compact text. If false, the parser must go on with
  /// that row. A field of the tree that is not `probed` may stay empty.
  bool Read(std::string_view json, Batch& batch) const;

 private:
  const FieldTree& fields_;
  std::optional<std::string> absent_;
  std::size_t wanted_ = 0;  ///< 0 if the tree has a field inside an object.
  std::uint64_t key_sizes_ = 0;
};

}  // namespace tarn::ingest
