#pragma once

#include <optional>

#include "index/file_terms.h"

namespace tarn::index {

struct StoredTerms {
  FileTerms terms;
  int highest_field_id = 0;
};

/// Reads the indexed columns of a data file. Nothing if the file is lost or damaged, or if a scan might find
/// other texts in it than this does: a column has no field id, or is not stored as text.
std::optional<StoredTerms> ReadTerms(const Folder& folder, const iceberg::TableMetadata& table,
                                     const iceberg::DataFile& file);

}  // namespace tarn::index
