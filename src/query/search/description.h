#pragma once

#include <string>

#include "query/search/targets.h"

namespace tarn::query::search {

/// An expression over kRow that says in one line what an event is, from the fields that the caller sees.
std::string DescriptionSql(const Target& target);

}  // namespace tarn::query::search
