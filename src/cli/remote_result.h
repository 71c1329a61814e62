#pragma once

#include "cli/remote.h"
#include "query/result.h"

namespace tarn::cli {

/// Passes a streamed result on to `sink`, and returns its outcome, which may be an error.
nlohmann::json ReceiveResult(Remote& remote, net::Call call, query::ResultSink& sink);

/// Throws the outcome if it is an error.
query::Stats StatsOf(const nlohmann::json& outcome);

/// Calls a route that streams its result, which `body` must ask for, and passes that on to `sink`.
query::Stats AskForResult(Remote& remote, const std::string& method, const std::string& target,
                          const nlohmann::json& body, query::ResultSink& sink);

}  // namespace tarn::cli
