#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancel.h"
#include "iceberg/table_metadata.h"
#include "upkeep/locations.h"

namespace tarn::upkeep {

/// A metadata file that shows that someone writes in a table's folder without its catalog, so that what looks
/// unused there may be theirs.
struct StrayVersion {
  std::string location;
  std::string_view what;  ///< Completes "it is ...".
};

bool IsMetadataFile(std::string_view location);

/// Of the `listed` metadata files, in normal form, those of another table that has snapshots, and those that
/// follow a version which the catalog never had. A commit that is in flight, or lost, follows one that it
/// had. `current` was loaded after the listing.
std::vector<StrayVersion> FindStrayVersions(storage::ObjectStore& store, NormalForms& forms,
                                            const iceberg::TableVersion& current,
                                            std::set<std::string> listed, const CancelToken* cancel);

}  // namespace tarn::upkeep
