#pragma once

#include <functional>
#include <string>
#include <vector>

#include "query/search/indicator.h"
#include "query/search/request.h"

namespace tarn::query::search {

/// Visits each entry, also the invalid ones, whose fault then starts with their line. Returns what the user
/// should know of how it was read. Throws kInvalidInput and kLimitExceeded.
std::vector<std::string> ReadListFile(const ListText& file, bool lenient,
                                      const std::function<void(Indicator)>& visit);

/// Throws kLimitExceeded past kLongestList.
void CheckListSize(std::size_t size);

}  // namespace tarn::query::search
