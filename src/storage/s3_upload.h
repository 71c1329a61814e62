#pragma once

#include "storage/io_counter.h"
#include "storage/s3_connection.h"
#include "storage/scratch_file.h"
#include "storage/write_options.h"

namespace tarn::storage {

/// Stores `content` as one object, as `options` or else the connection's say: in one request if it is small,
/// and otherwise part by part, with one part in memory. A failed upload is aborted.
void Upload(S3Connection& connection, const S3Path& path, const ScratchFile& content,
            const WriteOptions& options, IoCounter& counter);

}  // namespace tarn::storage
