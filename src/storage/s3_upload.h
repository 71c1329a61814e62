#pragma once

#include "storage/io_counter.h"
#include "storage/s3_connection.h"
#include "storage/scratch_file.h"

namespace tarn::storage {

/// Stores `content` as one object, encrypted as the connection's options say: in one request if it is small,
/// and otherwise part by part, with one part in memory. A failed upload is aborted.
void Upload(S3Connection& connection, const S3Path& path, const ScratchFile& content, IoCounter& counter);

}  // namespace tarn::storage
