#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "lake/lake.h"

namespace tarn::server {

/// What /api/v1/destinations answers, or with a `verb` /api/v1/destinations/NAME/VERB. The command line
/// prints the same, whether it asks a server or not.
nlohmann::json AnswerOfDestinations(const Lake& lake, const std::string& name, const std::string& verb,
                                    const CancelToken* cancel);

}  // namespace tarn::server
