#include "ingest/crawl/csv_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <map>
#include <ranges>
#include <set>
#include <span>
#include <utility>

#include "base/error.h"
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
/// These start Zeek's header and the W3C's (CloudFront, IIS), and name no column.
constexpr std::string_view kZeekMark = "#fields\t";
constexpr std::string_view kW3cMark = "#Fields: ";

std::size_t MarkSize(std::string_view row) {
  if (row.starts_with(kZeekMark)) return kZeekMark.size();
  return row.starts_with(kW3cMark) ? kW3cMark.size() : 0;
}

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
    const std::string_view cells = AsUtf8(row.text.substr(MarkSize(row.text)), spare);
    // The W3C's names have spaces between them, whatever the values have.
    const bool w3c = row.text.starts_with(kW3cMark);
    for (const CsvField& field : splitter.Split(cells, w3c ? CsvDialect{.separator = ' '} : dialect)) {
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
  for (const Row& row : ReadRows(file, {.quote = std::nullopt}, kMostTitleRows)) {
    if (row.text.starts_with(kZeekMark)) return {.separator = '\t', .quote = std::nullopt};
  }
  CsvDialect best;
  Fit best_fit;
  for (const char separator : kSeparators) {
    for (const std::optional<char> escape : {std::optional<char>(), std::optional('\\')}) {
      const CsvDialect dialect{.separator = separator, .escape = escape};
      std::vector<Row> rows = ReadRows(file, dialect, kRowsGuessedFrom);
      if (std::ranges::any_of(rows, [](const Row& row) { return row.text.starts_with(kW3cMark); })) {
        const auto directive = [](const Row& row) { return row.text.starts_with('#'); };
        std::erase_if(rows, directive);
      }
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
  // Alone on its line, a sentence or a host's name is the first of a list.
  if (row.cells.size() == 1 &&
      (std::ranges::count(row.cells[0], ' ') > 2 || row.cells[0].find('.') != std::string::npos))
    return Verdict::kNo;
  return !recurs && std::ranges::all_of(row.cells, LooksLikeName) ? Verdict::kMaybe : Verdict::kNo;
}

CsvLayout WithHeader(const CsvDialect& dialect, const Row& header) {
  CsvLayout layout{
      .dialect = dialect, .header_line = header.last_line, .header_text = std::string(header.text)};
  // Zeek quotes nothing, so a quote in what it logged must not join rows.
  if (header.text.starts_with(kZeekMark)) layout.dialect.quote.reset();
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
    if (MarkSize(rows[i].text) > 0) return {i};
    if (candidates.empty() || rows[i].filled > rows[candidates.back()].filled) candidates.push_back(i);
  }
  return candidates;
}

bool HasTitle(std::span<const Row> rows, std::size_t header) {
  return std::ranges::any_of(rows.first(header), [](const Row& row) { return !row.text.starts_with('#'); });
}

std::size_t MedianFilled(std::span<const Row> rows) {
  std::vector<std::size_t> counts;
  std::ranges::transform(rows, std::back_inserter(counts), &Row::filled);
  std::ranges::sort(counts);
  return counts.empty() ? 0 : counts[(counts.size() - 1) / 2];
}

struct Header {
  std::size_t row = 0;
  Verdict verdict = Verdict::kNo;
};

/// The likeliest, even if it is no header. One with unnamed columns is slighter than its rows, as a title is.
Header ChooseHeader(const std::vector<Row>& rows, std::size_t width) {
  std::size_t fullest = 0;
  for (const Row& row : rows) fullest = std::max(fullest, row.cells.size() == width ? row.filled : 0);
  std::optional<Header> best;
  for (const std::size_t i : HeaderCandidates(rows)) {
    const Row& row = rows[i];
    if (MarkSize(row.text) > 0) return {i, Verdict::kYes};
    const std::span<const Row> body = std::span(rows).subspan(i + 1);
    const Verdict verdict = IsHeader(row, body);
    // An index column often has no name.
    const bool full = row.filled + (row.filled > 1 && row.cells[0].empty() ? 1 : 0) >= fullest;
    const bool gapped =
        row.cells.size() == width && row.filled > 1 &&
        (verdict == Verdict::kYes || (2 * row.filled > fullest && row.filled >= MedianFilled(body)));
    if ((full || gapped) && (!best || verdict > best->verdict || verdict == Verdict::kYes))
      best = {i, verdict};
    if (full) break;
  }
  return best.value_or(Header{});
}

bool AllHave(std::span<const Row> rows, char separator) {
  return std::ranges::all_of(
      rows, [&](const Row& row) { return row.text.find(separator) != std::string_view::npos; });
}

bool NamesInOtherOrder(const Row& header, const std::vector<iceberg::Field>& columns) {
  const auto same = [](const std::string& a, const std::string& b) { return EqualsIgnoreCase(a, b); };
  return !std::ranges::equal(header.cells, columns, same, {}, &iceberg::Field::name) &&
         std::ranges::is_permutation(header.cells, columns, same, {}, &iceberg::Field::name);
}

}  // namespace

bool CsvLayout::IsFiller(std::string_view record, const std::vector<CsvField>& fields) const {
  if (std::ranges::all_of(fields, [](const CsvField& field) { return Trim(field.text).empty(); }))
    return true;
  const bool comment =
      record.starts_with('#') && ((width > 1 && fields.size() == 1) || MarkSize(header_text) > 0);
  return (comment && MarkSize(record) == 0) || record == header_text;
}

std::string CsvLayout::FaultOf(std::string_view record, const std::vector<CsvField>& fields) const {
  if (MarkSize(record) > 0)
    return "it names other columns for the rows after it, so the file must be split there";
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
  const auto [at, verdict] = ChooseHeader(rows, plain.width);
  if (!rows.empty() && (header || verdict != Verdict::kNo)) {
    CsvLayout layout = WithHeader(dialect, rows[at]);
    layout.doubtful = !header && verdict == Verdict::kMaybe;
    layout.titled = HasTitle(rows, at);
    return layout;
  }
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
      best = WithHeader(rows[i].text.starts_with(kW3cMark) ? GuessDialect(file) : dialect, rows[i]);
      best->titled = HasTitle(rows, i);
      best_matches = matches;
      if (matches == known.size()) return best;
    }
  }
  return best;
}

void CheckPositions(const TextFile& file, const CsvDialect& dialect, std::int64_t header_lines,
                    const std::vector<iceberg::Field>& columns) {
  if (columns.size() < 2) return;
  const std::vector<Row> rows = ReadRows(file, dialect, kMostTitleRows);
  const auto body = std::ranges::find_if(rows, [&](const Row& row) { return row.last_line > header_lines; });
  if (body != rows.begin() && NamesInOtherOrder(*std::prev(body), columns)) {
    throw Error(
        ErrorCode::kInvalidInput,
        "the header has the table's columns in another order, and they are read by position",
        Hint{"declare them in the file's order, or use `tarn crawl`, which goes by each file's header"});
  }
  const auto separated = [&](const Row& row) {
    return row.text.find(dialect.separator) != std::string_view::npos;
  };
  if (body == rows.end() || std::any_of(body, rows.end(), separated)) return;
  for (const char other : kSeparators) {
    if (other == ' ' || !AllHave({body, rows.end()}, other)) continue;
    throw Error(
        ErrorCode::kInvalidInput,
        fmt::format("the file has {:?} between its fields, and the table {:?}", other, dialect.separator),
        Hint{"set FIELDS TERMINATED BY or separatorChar, or use `tarn crawl`, which finds each file's"});
  }
}

TypeId TypeOfText(std::string_view trimmed) {
  if (EqualsIgnoreCase(trimmed, "true") || EqualsIgnoreCase(trimmed, "false")) return TypeId::kBoolean;
  if (!IsJsonNumber(trimmed)) return TypeId::kString;
  if (ParseNumber<std::int64_t>(trimmed)) return TypeId::kLong;
  const bool whole = trimmed.find_first_of(".eE") == std::string_view::npos;
  return !whole && ParseNumber<double>(trimmed) ? TypeId::kDouble : TypeId::kString;
}

}  // namespace tarn::ingest
