#pragma once

#include <functional>
#include <vector>

#include "detect/match.h"

namespace tarn::query {
class StatementContext;
}

namespace tarn::detect {

/// The tables and views that `work` looks up, through views too, with the leaves that its optimised plans
/// read. They are what the audit log is told.
std::vector<TableUse> UsesOf(query::StatementContext& context, const std::function<void()>& work);

}  // namespace tarn::detect
