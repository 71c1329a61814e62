#include "ingest/crawl/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "base/text.h"
#include "catalog/external/text.h"
#include "ingest/decode/json_text.h"

namespace tarn::ingest {
namespace {

using catalog::external::ParseNumber;
using catalog::external::Trim;
using iceberg::TypeId;

/// Of equally good ones, the first is taken. A comma is the likeliest to be part of a value.
constexpr std::string_view kSeparators = "\x01\t;|, ";
constexpr std::size_t kRowsGuessedFrom = 100;
constexpr std::size_t kMostTitleRows = 20;
/// Starts Zeek's header, and names no column.
constexpr std::string_view kFieldsMark = "#fields\t";

struct Row {
  std::string_view text;
  std::int64_t last_line = 0;
  std::vector<std::string> cells;
  std::size_t filled = 0;
  bool broken = false;
};

/// The first rows that are not empty.
std::vector<Row> ReadRows(const TextFile& file, const CsvDialect& dialect, std::size_t most) {
  std::vector<Row> rows;
  CsvSplitter splitter;
  std::string spare;
  std::int64_t line = 0;
  for (std::string_view rest = file.head(); !rest.empty() && rows.size() < most;) {
    const CsvEnd end = FindCsvEnd(rest, dialect);
    Row row{.broken = end.kind != CsvEnd::Kind::kSound};
    row.text = rest.substr(0, row.broken ? EndOfLine(rest) : end.size);
    rest.remove_prefix(row.text.size());
    if (rest.empty() && !file.head_is_all() && !rows.empty()) break;
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest.size(), 1));
    row.last_line = line += 1 + std::ranges::count(row.text, '\n');
    const std::string_view cells =
        row.text.substr(row.text.starts_with(kFieldsMark) ? kFieldsMark.size() : 0);
    for (const CsvField& field : splitter.Split(AsUtf8(cells, spare), dialect)) {
      row.cells.emplace_back(Trim(field.text));
      if (!row.cells.back().empty()) ++row.filled;
    }
    if (row.filled > 0 || row.broken) rows.push_back(std::move(row));
  }
  return rows;
}

struct Fit {
  std::size_t width = 0;
  std::size_t rows = 0;  ///< That have this width.
};

Fit UsualWidth(const std::vector<Row>& rows) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) counts[row.cells.size()] += row.broken ? 0 : 1;
  Fit best;
  for (const auto& [width, count] : counts) {
    if (width > 1 && count >= best.rows) best = {width, count};
  }
  return best;
}

CsvDialect GuessDialect(const TextFile& file) {
  CsvDialect best;
  Fit best_fit;
  for (const char separator : kSeparators) {
    for (const std::optional<char> escape : {std::optional<char>(), std::optional('\\')}) {
      const CsvDialect dialect{.separator = separator, .escape = escape};
      const std::vector<Row> rows = ReadRows(file, dialect, kRowsGuessedFrom);
      const Fit fit = UsualWidth(rows);
      const auto wide = std::ranges::count_if(rows, [](const Row& row) { return row.cells.size() > 1; });
      // Any text has spaces: they separate only if every row agrees, and on far more fields.
      const bool better =
          separator == ' '
              ? fit.rows == rows.size() && fit.width > 3 * std::max<std::size_t>(best_fit.width, 1)
              : fit.rows > best_fit.rows && (std::cmp_greater(3 * wide, rows.size()) || fit.width > 2);
      if (!better) continue;
      best = dialect;
      best_fit = fit;
    }
  }
  return best;
}

bool CouldBeName(const std::string& cell) {
  return cell.empty() ||
         (TypeOfText(cell) == TypeId::kString && cell != "-" &&
          std::ranges::any_of(cell, [](unsigned char c) { return std::isalpha(c) != 0 || c > 127; }));
}

/// Not a date, an address or a path.
bool LooksLikeName(const std::string& cell) {
  return cell.empty() ||
         (std::isdigit(static_cast<unsigned char>(cell[0])) == 0 && cell.size() <= 64 &&
          cell.find_first_of("=\\", 0) == std::string::npos && cell.find('@', 1) == std::string::npos &&
          cell.find("://") == std::string::npos && !cell.starts_with('/'));
}

enum class Verdict : std::uint8_t { kNo, kMaybe, kYes };

Verdict IsHeader(const Row& row, std::span<const Row> body) {
  if (row.text.starts_with(kFieldsMark)) return Verdict::kYes;
  if (row.broken || !std::ranges::all_of(row.cells, CouldBeName)) return Verdict::kNo;
  bool recurs = false;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    std::size_t values = 0;
    std::size_t names = 0;
    for (const Row& other : body) {
      if (column >= other.cells.size() || IsAbsent(other.cells[column]) || other.text == row.text) continue;
      const std::string& cell = other.cells[column];
      ++(CouldBeName(cell) && LooksLikeName(cell) ? names : values);
      recurs = recurs || cell == row.cells[column];
    }
    if (values > 0 && names == 0 && !row.cells[column].empty() && LooksLikeName(row.cells[column]))
      return Verdict::kYes;
  }
  return !recurs && std::ranges::all_of(row.cells, LooksLikeName) ? Verdict::kMaybe : Verdict::kNo;
}

CsvLayout WithHeader(const CsvDialect& dialect, const Row& header) {
  CsvLayout layout{
      .dialect = dialect, .header_line = header.last_line, .header_text = std::string(header.text)};
  std::span<const std::string> cells = header.cells;
  while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
  std::map<std::string, int> uses;
  for (const std::string& cell : cells) {
    std::string name = cell.empty() ? fmt::format("col{}", layout.names.size()) : cell;
    while (const int earlier = uses[ToLower(name)]++) name += fmt::format("_{}", earlier + 1);
    layout.names.push_back(std::move(name));
  }
  layout.width = layout.names.size();
  layout.spaced = dialect.separator != ' ' &&
                  header.text.find(std::string{dialect.separator, ' '}) != std::string_view::npos;
  return layout;
}

/// A row may be the header only if all above it are slighter, as titles are.
std::vector<std::size_t> HeaderCandidates(const std::vector<Row>& rows) {
  std::vector<std::size_t> candidates;
  for (std::size_t i = 0; i < std::min(rows.size(), kMostTitleRows); ++i) {
    if (candidates.empty() || rows[i].filled > rows[candidates.back()].filled) candidates.push_back(i);
  }
  return candidates;
}

}  // namespace

bool CsvLayout::IsFiller(std::string_view record, const std::vector<CsvField>& fields) const {
  if (std::ranges::all_of(fields, [](const CsvField& field) { return Trim(field.text).empty(); }))
    return true;
  const bool comment =
      record.starts_with('#') && ((width > 1 && fields.size() == 1) || header_text.starts_with(kFieldsMark));
  return comment || record == header_text;
}

std::string CsvLayout::FaultOf(const std::vector<CsvField>& fields) const {
  const bool longer = std::ranges::any_of(fields | std::views::drop(width),
                                          [](const CsvField& field) { return !Trim(field.text).empty(); });
  // Spreadsheets leave out a row's last cells if they are empty.
  if (!longer && (fields.size() >= width || (!names.empty() && fields.size() > 1))) return {};
  return fmt::format("it has {} field{}, not {}", fields.size(), fields.size() == 1 ? "" : "s", width);
}

CsvLayout GuessCsvLayout(const TextFile& file, std::optional<bool> header) {
  const CsvDialect dialect = GuessDialect(file);
  const std::vector<Row> rows = ReadRows(file, dialect, kRowsGuessedFrom);
  const Fit fit = UsualWidth(rows);
  CsvLayout plain{.dialect = dialect, .width = std::max<std::size_t>(fit.width, 1)};
  if (header == false) return plain;
  std::size_t fullest = 0;
  for (const Row& row : rows) fullest = std::max(fullest, row.cells.size() == plain.width ? row.filled : 0);
  for (const std::size_t i : HeaderCandidates(rows)) {
    // An index column often has no name.
    const bool unnamed_first = rows[i].filled > 1 && rows[i].cells[0].empty();
    if (rows[i].filled + (unnamed_first ? 1 : 0) < fullest) continue;
    const Verdict verdict = header ? Verdict::kYes : IsHeader(rows[i], std::span(rows).subspan(i + 1));
    if (verdict == Verdict::kNo) break;
    CsvLayout layout = WithHeader(dialect, rows[i]);
    layout.doubtful = verdict == Verdict::kMaybe;
    return layout;
  }
  if (header && !rows.empty()) return WithHeader(dialect, rows[0]);
  // Lines of prose have the odd comma, and no columns.
  const std::size_t lines =
      std::ranges::count_if(rows, [](const Row& row) { return !row.text.starts_with('#'); });
  if (plain.width == 1 || 3 * fit.rows <= 2 * lines)
    return {.dialect = {.separator = kSeparators[0]}, .width = 1};
  return plain;
}

std::optional<CsvLayout> FindCsvHeader(const TextFile& file, const CsvDialect& usual,
                                       const std::vector<iceberg::Field>& columns) {
  std::set<std::string> known;
  for (const iceberg::Field& column : columns) known.insert(ToLower(column.name));
  std::optional<CsvLayout> best;
  std::size_t best_matches = 0;
  for (const char separator : usual.separator + std::string(kSeparators)) {
    const CsvDialect dialect{separator, usual.quote, usual.escape};
    const std::vector<Row> rows = ReadRows(file, dialect, kMostTitleRows);
    if (rows.empty() && file.head_is_all()) return CsvLayout{.dialect = dialect};
    for (const std::size_t i : HeaderCandidates(rows)) {
      const std::size_t matches = std::ranges::count_if(
          rows[i].cells, [&](const std::string& cell) { return known.contains(ToLower(cell)); });
      // A value may happen to be a column's name, but the rest of its row is then no names.
      const bool header = matches == rows[i].filled || std::ranges::all_of(rows[i].cells, CouldBeName);
      if (matches <= best_matches || !header) continue;
      best = WithHeader(dialect, rows[i]);
      best_matches = matches;
      if (matches == known.size()) return best;
    }
  }
  return best;
}

TypeId TypeOfText(std::string_view trimmed) {
  if (EqualsIgnoreCase(trimmed, "true") || EqualsIgnoreCase(trimmed, "false")) return TypeId::kBoolean;
  if (!IsJsonNumber(trimmed)) return TypeId::kString;
  if (ParseNumber<std::int64_t>(trimmed)) return TypeId::kLong;
  const bool whole = trimmed.find_first_of(".eE") == std::string_view::npos;
  return !whole && ParseNumber<double>(trimmed) ? TypeId::kDouble : TypeId::kString;
}

}  // namespace tarn::ingest
