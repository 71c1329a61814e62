#pragma once

#include <vector>

#include "ingest/input/input_files.h"
#include "lake/lake.h"
#include "policy/guard.h"

namespace tarn::ingest {
struct SourceDefinition;
}

namespace tarn::lake {

/// What every ingest of files does inside State::Act(): it checks the caller's rights, stores the request's
/// paths and `files`, and fills in the audit record. For the owner it creates the lake if need be.
ingest::Summary GuardedIngest(policy::Guard& guard, Lake::State& state, const ingest::Request& request,
                              const ingest::SourceDefinition& source,
                              const std::vector<ingest::InputFile>& files = {});

}  // namespace tarn::lake
