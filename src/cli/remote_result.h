#pragma once

#include "cli/remote.h"
#include "query/result.h"

namespace tarn::cli {

/// Calls a route that streams its result, which `body` must ask for, and passes that on to `sink`.
query::Stats AskForResult(Remote& remote, const std::string& method, const std::string& target,
                          const nlohmann::json& body, query::ResultSink& sink);

}  // namespace tarn::cli
