#pragma once

#include <parquet/types.h>

#include <span>

#include "iceberg/data_file.h"

namespace tarn::iceberg {

/// Is shown the texts that go into one data file, on the thread that writes them.
class TextWatcher {
 public:
  virtual ~TextWatcher() = default;

  /// Each distinct text of a leaf comes at least once, by the end of its row group.
  virtual void See(int field_id, std::span<const parquet::ByteArray> texts) = 0;
  virtual void EndRowGroup() = 0;
  /// The file is durable. Nothing is called after this.
  virtual void EndFile(const DataFile& file) = 0;
};

}  // namespace tarn::iceberg
