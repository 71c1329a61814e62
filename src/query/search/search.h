#pragma once

#include <string>

#include "query/result.h"
#include "query/search/request.h"

namespace tarn::query {

class Service;

/// As one audited statement of `principal`, which is empty for the lake's owner.
Stats Search(Service& service, const std::string& principal, const SearchRequest& request, ResultSink& sink);

}  // namespace tarn::query
