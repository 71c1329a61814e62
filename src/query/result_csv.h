#pragma once

#include <string>
#include <string_view>

#include "query/result.h"

// Lines of CSV in which no text is a formula to a spreadsheet. Each ends with LF.
namespace tarn::query {

/// What becomes of each text first.
using Respell = std::string (*)(std::string_view);

/// A spreadsheet that expects another separator than the comma ignores quotes within a line, and starts a
/// cell after each of its own. This keeps those cells from being formulas too.
std::string GuardInnerCells(std::string_view text);

std::string CsvHeader(const ResultHeader& header, Respell respell = nullptr);
std::string CsvLine(const Value& row, Respell respell = nullptr);

}  // namespace tarn::query
