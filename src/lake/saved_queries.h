#pragma once

#include <string>
#include <vector>

#include "lake/lake.h"
#include "query/saved/saved_queries.h"

// A principal's own saved queries. Nobody else sees them.
namespace tarn::lake {

/// By name.
std::vector<query::SavedQuery> ListSavedQueries(const Lake& lake);
/// Takes the place of one with that name. The text is not checked.
query::SavedQuery SaveQuery(const Lake& lake, const std::string& name, const std::string& sql);
/// Throws kNotFound.
void DropSavedQuery(const Lake& lake, const std::string& name);

}  // namespace tarn::lake
