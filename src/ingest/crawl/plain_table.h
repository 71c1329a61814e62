#pragma once

#include <optional>
#include <vector>

#include "catalog/external/table.h"
#include "ingest/crawl/sample.h"

namespace tarn::ingest {

/// What the table at `location` should be, given its sorted files and what it is so far. Fills in `summary`,
/// and adds to the report what is wrong. Throws kInvalidInput if no file gives a new table any column.
catalog::external::Table DescribeFiles(const Sampler& sampler, const std::string& location,
                                       const std::vector<storage::ObjectInfo>& files,
                                       const std::optional<catalog::external::Table>& standing,
                                       CrawledTable& summary, CrawlReport& report);

}  // namespace tarn::ingest
