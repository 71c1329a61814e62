#pragma once

#include <string>

#include "ingest/trial/trial.h"
#include "lake/lake.h"

namespace tarn::lake {

/// What an ingest would make of a sample's first records. Nothing is stored. Only administrators get the
/// lake's own definitions, whose lookups and hashes would answer questions about its files and keys; others
/// get the built-in ones.
ingest::TrialReport PreviewSource(const Lake& lake, const std::string& source, const std::string& sample,
                                  const CancelToken* cancel = nullptr);

}  // namespace tarn::lake
