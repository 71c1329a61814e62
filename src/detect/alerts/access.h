#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <vector>

#include "query/commands/context.h"

// What the commands on alerts share. They read through SQL, so they show just what SQL would.
namespace tarn::detect {

/// The principal's name, or "owner".
std::string CallerOf(query::StatementContext& context);
/// In lower case. "me" is the caller, and "none" is empty.
std::string AssigneeOf(query::StatementContext& context, const std::string& name);

/// `clauses` follow FROM. To the owner, a table that is not there yet is empty.
nlohmann::json Select(query::StatementContext& context, const catalog::TableName& table,
                      const std::string& columns, const std::string& clauses);

/// The ids in `column` that begin with these, among the rows that the caller sees. Throws kNotFound, and
/// kUsage for a start that several have.
std::set<std::string> ResolveIds(query::StatementContext& context, const catalog::TableName& table,
                                 const std::string& column, const char* noun,
                                 const std::vector<std::string>& starts);

/// The lake's own rules tell what is watched for, so they are for administrators and for readers of alerts.
bool MayKnowRules(query::StatementContext& context);

/// Call it before anything is changed or given out.
void RecordStart(query::StatementContext& context, std::int64_t rows);

/// Refuses text that is blank, long or not UTF-8.
void RequireText(const char* what, const std::string& text);

}  // namespace tarn::detect
