#include "query/result_csv.h"

#include <algorithm>

#include "query/result_json.h"

namespace tarn::query {
namespace {

/// Whether a spreadsheet might run the text. A dash alone and a negative number are common in logs, and
/// inert.
bool LooksLikeFormula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  if (text.starts_with('-')) return text.find_first_not_of("0123456789.", 1) != std::string_view::npos;
  return text.starts_with('=') || text.starts_with('+') || text.starts_with('@');
}

void AppendText(std::string_view text, Respell respell, std::string& line) {
  // Spreadsheets in many countries split at semicolons, and some at tabs.
  const bool quoted = text.empty() || text.find_first_of("\",;\t\r\n") != std::string_view::npos;
  if (quoted) line += '"';
  if (LooksLikeFormula(text)) line += '\'';
  const std::string respelt = respell != nullptr ? respell(text) : std::string();
  for (const char c : respell != nullptr ? respelt : text) {
    if (c == '"') line += '"';
    line += c;
  }
  if (quoted) line += '"';
}

std::string Ended(std::string line) {
  // Many readers skip an empty line, and the row with it.
  if (line == ",") line = "\"\",";
  line.back() = '\n';
  return line;
}

}  // namespace

std::string GuardInnerCells(std::string_view text) {
  std::string guarded;
  guarded.reserve(text.size());
  bool starts_cell = false;
  for (const char c : text) {
    if (starts_cell && (c == '=' || c == '+' || c == '-' || c == '@')) guarded += '\'';
    starts_cell = c == ';' || c == '\t' || c == '\r' || c == '\n' || (starts_cell && (c == ' ' || c == '"'));
    guarded += c;
  }
  return guarded;
}

std::string CsvHeader(const ResultHeader& header, Respell respell) {
  std::string line;
  for (const Column& column : header.row.children) {
    AppendText(column.name, respell, line);
    line += ',';
  }
  return Ended(std::move(line));
}

std::string CsvLine(const Value& row, Respell respell) {
  std::string line;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const Value value = row[i];
    if (!value.null() && value.kind() == ValueKind::kNumber) {
      line += value.text();
    } else if (!value.null()) {
      AppendText(value.nested() ? ToJson(value) : value.text(), respell, line);
    }
    line += ',';
  }
  return Ended(std::move(line));
}

}  // namespace tarn::query
