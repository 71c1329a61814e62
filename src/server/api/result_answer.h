#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "net/http_server.h"
#include "query/result.h"

// How a route answers with the result of work that runs while the client waits.
namespace tarn::server {

/// Returns the answer's other keys.
using ResultWork = std::function<nlohmann::json(query::ResultSink&)>;

/// One JSON object with the last result and all notices.
net::Response WholeAnswer(const ResultWork& work);

/// Lines of JSON, as EventWriter writes them. `work` runs after the handler has returned, and its failure
/// becomes the outcome. `finish`, if set, may add to either outcome.
net::Response StreamedAnswer(ResultWork work, std::function<void(nlohmann::json&)> finish = {});

/// In either form, with `stats`.
net::Response RespondWithResult(bool stream, std::function<query::Stats(query::ResultSink&)> run);

}  // namespace tarn::server
