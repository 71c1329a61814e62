#include "query/search/list_file.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "ingest/crawl/text_file.h"
#include "ingest/input/byte_stream.h"

namespace tarn::query {
namespace {

void CheckSize(std::size_t size) {
  if (size <= kLongestList) return;
  throw Error(ErrorCode::kLimitExceeded, "the list is larger than " + FormatSize(kLongestList),
              Hint{"split it, or leave out the columns that hold no indicators"});
}

}  // namespace

std::string DecodeListFile(std::string bytes) {
  CheckSize(bytes.size());
  const auto content = ingest::OpenContent(
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes))), false);
  std::string text;
  std::string block(64 * kKiB, '\0');
  while (const std::size_t length = content->Read(block)) CheckSize(text.append(block, 0, length).size());
  std::string repaired;
  return std::string(ingest::AsUtf8(text, repaired));
}

namespace search {
namespace {

using std::string_view;

constexpr std::size_t kNone = string_view::npos;
/// The layout is told from this many rows.
constexpr std::size_t kSampledRows = 200;
constexpr std::size_t kSampledBytes = 256 * kKiB;

struct Row {
  std::int64_t line = 0;
  std::vector<std::string> cells;
  bool comment = false;

  std::ptrdiff_t filled() const { return std::ssize(cells) - std::ranges::count(cells, ""); }
  string_view operator[](std::size_t column) const {
    return column < cells.size() ? string_view(cells[column]) : "";
  }
};

/// Visits the rows that are not empty, while `visit` returns true. `text` is padded.
void VisitRows(string_view text, char separator, const std::function<bool(Row&)>& visit) {
  const ingest::CsvDialect dialect{.separator = separator};
  ingest::CsvSplitter splitter;
  for (std::int64_t line = 1; !text.empty(); ++line) {
    string_view record = text.substr(0, ingest::EndOfLine(text));
    Row row{.line = line};
    const string_view start = record.substr(std::min(record.find_first_not_of(" \t"), record.size()));
    row.comment = start.starts_with('#') || start.starts_with("//") || start.starts_with("sep=") ||
                  start.starts_with("```") || (start.starts_with("; ") && separator != ';');
    // So that a stray quote neither swallows the file nor has it searched again for each line.
    const ingest::CsvEnd end = ingest::FindCsvEnd(
        row.comment ? record : text.substr(0, std::max(record.size(), 16 * kKiB)), dialect);
    const bool sound =
        end.kind == ingest::CsvEnd::Kind::kSound && (separator != '\0' || end.size == record.size());
    if (sound) record = text.substr(0, end.size);
    line += std::ranges::count(record, '\n');
    text.remove_prefix(
        std::min(text.size(), record.size() + (text.substr(record.size()).starts_with("\r\n") ? 2 : 1)));
    if (row.comment) record = start.substr(1);
    for (const ingest::CsvField& field :
         splitter.Split(record, sound ? dialect : ingest::CsvDialect{.separator = separator, .quote = {}}))
      row.cells.emplace_back(Trimmed(field.text));
    // The splitter has left the rest out.
    if (row.cells.size() == ingest::CsvSplitter::kMostFields) {
      throw Error(ErrorCode::kLimitExceeded,
                  fmt::format("line {} of the list has {} cells or more", row.line,
                              FormatCount(std::ssize(row.cells))),
                  Hint{"give one indicator a line"});
    }
    if (row.filled() > 0 && !visit(row)) return;
  }
}

std::vector<Row> Sample(string_view text, char separator) {
  std::vector<Row> rows;
  VisitRows(text.substr(0, kSampledBytes), separator, [&](Row& row) {
    rows.push_back(std::move(row));
    return rows.size() < kSampledRows;
  });
  return rows;
}

/// NUL if most rows have one cell.
char FindSeparator(string_view text) {
  char best = '\0';
  std::ptrdiff_t most = 0;
  for (const char separator : {'\t', ',', ';', '|'}) {
    std::vector<Row> rows = Sample(text, separator);
    std::erase_if(rows, [](const Row& row) { return row.comment; });
    const auto cut = std::ranges::count_if(rows, [](const Row& row) { return row.cells.size() > 1; });
    if (2 * cut < std::ssize(rows) || cut <= most) continue;
    best = separator;
    most = cut;
  }
  return best;
}

/// What a header says of its column.
enum class Holds : std::uint8_t { kNothing, kIndicators, kRecognised, kHosts, kNames };

std::string Squeezed(string_view header) {
  std::string name = ToLower(header);
  std::erase_if(name, [](char c) { return string_view(" _-.").find(c) != kNone; });
  return name;
}

Holds ContentOf(string_view header) {
  static const std::map<std::string, Holds> known = [] {
    std::map<std::string, Holds> names;
    const auto add = [&](Holds holds, std::initializer_list<std::string> each) {
      for (const std::string& name : each) names[name] = names[name + "s"] = names[name + "es"] = holds;
    };
    add(Holds::kIndicators, {"indicator", "indicatorvalue", "ioc", "iocvalue", "observable", "value"});
    add(Holds::kRecognised,
        {"address", "cidr",      "dstip",  "email",      "emailaddress", "filehash", "hash",
         "ip",      "ipaddress", "ipv4",   "ipv6",       "md5",          "md5hash",  "network",
         "sha1",    "sha1hash",  "sha256", "sha256hash", "sourceip",     "srcip",    "url"});
    add(Holds::kHosts, {"domain", "domainname", "fqdn", "host", "hostname"});
    add(Holds::kNames, {"phrase", "user", "username"});
    return names;
  }();
  const auto found = known.find(Squeezed(header));
  return found == known.end() ? Holds::kNothing : found->second;
}

bool IsRecognised(string_view cell) { return ReadIndicator(cell, false).recognised(); }

struct Layout {
  /// Its line is 0 if there is none.
  Row header;
  std::vector<std::size_t> columns;
  /// No header names the columns, so whatever else has an indicator's shape is taken too.
  bool guessed = false;
};

std::vector<std::size_t> NamedColumns(const Row& row, const std::string& wanted) {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < row.cells.size(); ++i) {
    const Holds holds = ContentOf(row[i]);
    if (wanted.empty() ? holds == Holds::kIndicators : Squeezed(row[i]) == Squeezed(wanted)) return {i};
    if (wanted.empty() && holds != Holds::kNothing) columns.push_back(i);
  }
  return columns;
}

/// A row is no header if it may as well be a title, a row such as "user,mira", or the name "user" among
/// others.
std::optional<Layout> FindHeader(const std::vector<Row>& rows, const std::string& wanted) {
  std::optional<Layout> layout;
  std::ptrdiff_t widest = 0;
  bool past_data = false;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    const std::vector<std::size_t> columns = NamedColumns(row, wanted);
    if (!wanted.empty() && !columns.empty()) return Layout{row, columns};
    const bool has_data = !row.comment && std::ranges::any_of(row.cells, IsRecognised);
    if (!columns.empty() && !has_data && (!row.comment || row.filled() > 1)) {
      const string_view below = i + 1 < rows.size() ? rows[i + 1][columns[0]] : "";
      const bool stands_out = row.filled() > widest || (!past_data && IsRecognised(below));
      if (stands_out && (row.filled() == 1 || ContentOf(below) == Holds::kNothing)) layout = {row, columns};
    }
    if (layout && has_data) break;
    past_data = past_data || has_data;
    if (!row.comment) widest = std::max(widest, row.filled());
  }
  return layout;
}

Layout GuessColumn(std::vector<Row> rows) {
  std::erase_if(rows, [](const Row& row) { return row.comment; });
  std::map<std::size_t, int> recognised;
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      if (!row[i].empty()) recognised[i] += IsRecognised(row[i]) ? 1 : 0;
    }
  }
  if (recognised.empty()) return {};
  const auto [column, count] =
      *std::ranges::max_element(recognised, {}, [](const auto& each) { return each.second; });
  Layout layout{.columns = {column}, .guessed = true};
  // One line is a series of values, not a table.
  for (const auto& [other, unused] : recognised) {
    if (rows.size() == 1 && other != column) layout.columns.push_back(other);
  }
  if (recognised.size() == layout.columns.size()) return layout;
  if (count == 0) {
    throw Error(ErrorCode::kInvalidInput, "the list has several columns, and nothing tells which to read",
                Hint{"name its header with --column, or give one indicator a line"});
  }
  for (const Row& row : rows) {
    if (std::ranges::any_of(row.cells, IsRecognised) ||
        ReadIndicator(row[column], false).kind == Kind::kInvalid)
      break;
    if (row.filled() > layout.header.filled() && row.filled() > 1) layout.header = row;
  }
  return layout;
}

/// Turns rows into entries.
class Reader {
 public:
  Reader(const Layout& layout, bool lenient, const std::function<void(Indicator)>& visit)
      : layout_(layout), lenient_(lenient), visit_(visit) {}

  void Read(const Row& row) {
    if (row.comment || row.line <= layout_.header.line || row.cells == layout_.header.cells) return;
    line_ = row.line;
    bool any = false;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const bool chosen = std::ranges::count(layout_.columns, i) != 0;
      if (row[i].empty()) continue;
      if (chosen || (layout_.guessed && IsRecognised(row[i]))) {
        ReadCell(row[i], ContentOf(layout_.header[i]));
        any = true;
      } else {
        has_other_cells_ = true;
      }
    }
    if (!any) {
      Take({.given = fmt::to_string(fmt::join(row.cells, ",")),
            .fault = "the column of indicators is empty there"});
    }
  }

  std::vector<std::string> Notes() const {
    std::vector<std::string> notes;
    if (layout_.guessed && has_other_cells_) {
      notes.push_back(fmt::format(
          "reading column {} of the list, and whatever else is an address, domain, URL, email or hash{}",
          layout_.columns[0] + 1,
          layout_.header.line == 0 ? "" : fmt::format(", below the header on line {}", layout_.header.line)));
    } else if (layout_.header.line != 0) {
      std::vector<std::string> names;
      names.reserve(layout_.columns.size());
      for (const std::size_t column : layout_.columns) names.push_back(Quoted(layout_.header[column]));
      notes.push_back(fmt::format("reading {} of the list, below the header on line {}",
                                  fmt::join(names, " and "), layout_.header.line));
    }
    // A stray word among addresses is more likely a slip than a user.
    if (names_ > 0 && 2 * names_ < entries_) {
      notes.push_back(fmt::format("{} looked for as a user or an id, for want of another shape: {}{}",
                                  names_ == 1 ? "1 entry is" : FormatCount(names_) + " entries are",
                                  fmt::join(first_names_, ", "), names_ > kNamesShown ? ", ..." : ""));
    }
    return notes;
  }

 private:
  static constexpr std::int64_t kNamesShown = 10;

  void ReadCell(string_view cell, Holds holds) {
    for (const string_view mark : {" #", "\t#", " //", " ;"}) cell = Trimmed(cell.substr(0, cell.find(mark)));
    Indicator entry = ReadIndicator(cell, lenient_);
    if (entry.recognised() || entry.kind == Kind::kInvalid) return Take(std::move(entry));
    if (holds != Holds::kNames && ReadParts(cell)) return;
    if (!lenient_ && holds != Holds::kNames) entry.fault = DoubtAbout(entry, holds);
    if (!entry.fault.empty()) entry.kind = Kind::kInvalid;
    if (entry.kind == Kind::kName && holds != Holds::kNames && ++names_ <= kNamesShown)
      first_names_.push_back(fmt::format("{} on line {}", Quoted(cell), line_));
    Take(std::move(entry));
  }

  static const char* DoubtAbout(const Indicator& entry, Holds holds) {
    if (holds == Holds::kRecognised) return "it is not what its column's header says";
    // As in NT AUTHORITY\SYSTEM.
    if (entry.kind == Kind::kWords && entry.value.find('\\') == kNone)
      return "it has spaces; --lenient takes it as a phrase";
    if (entry.value.find_first_of("!?<>[]^\"") != kNone)
      return "it has characters that no name has; --lenient takes it as it is";
    return "";
  }

  /// For "192.0.2.7 seen in May", "IP: 192.0.2.7", "example.com|192.0.2.7" and the lines of a hosts file.
  bool ReadParts(string_view cell) {
    std::vector<Indicator> parts;
    while (!cell.empty()) {
      const string_view part = cell.substr(0, cell.find_first_of(" \t,;|"));
      if (!part.empty()) parts.push_back(ReadIndicator(part, false));
      cell.remove_prefix(std::min(part.size() + 1, cell.size()));
    }
    if (parts.empty() || (!parts[0].recognised() && (parts.size() != 2 || !parts[1].recognised())))
      return false;
    if (parts.size() > 1 && parts[1].kind == Kind::kDomain &&
        (parts[0].value == "0.0.0.0" || parts[0].value == "127.0.0.1"))
      parts.erase(parts.begin());
    for (Indicator& part : parts) {
      const bool has_digit = part.given.find_first_of("0123456789") != kNone;
      if (part.recognised() || (part.kind == Kind::kInvalid && has_digit)) Take(std::move(part));
    }
    return true;
  }

  void Take(Indicator entry) {
    ++entries_;
    if (entry.kind == Kind::kInvalid) entry.fault = fmt::format("line {}: {}", line_, entry.fault);
    visit_(std::move(entry));
  }

  const Layout& layout_;
  bool lenient_;
  const std::function<void(Indicator)>& visit_;
  std::int64_t line_ = 0;
  std::int64_t entries_ = 0;
  std::int64_t names_ = 0;
  std::vector<std::string> first_names_;
  bool has_other_cells_ = false;
};

void RefuseOtherFormats(string_view text) {
  if (text.find('\0') != kNone)
    throw Error(ErrorCode::kInvalidInput, "the list is not text: it has NUL bytes", Hint{"save it as UTF-8"});
  std::string start(text.substr(0, kKiB));
  std::erase_if(start, [](unsigned char c) { return c <= ' '; });
  if (start.starts_with("{\"") || start.starts_with("[\"") || start.starts_with("[{") ||
      start.starts_with("<?xml")) {
    throw Error(ErrorCode::kInvalidInput, "the list is JSON or XML",
                Hint{"give one indicator a line, as `jq -r` prints them, or CSV"});
  }
}

}  // namespace

std::vector<std::string> ReadListFile(const ListText& file, bool lenient,
                                      const std::function<void(Indicator)>& visit) {
  CheckSize(file.text.size());
  const ingest::PaddedBuffer padded(file.text.size());
  file.text.copy(padded.data(), padded.size());
  string_view text = padded.view();
  if (constexpr string_view kMark = "\ufeff"; text.starts_with(kMark)) text.remove_prefix(kMark.size());
  RefuseOtherFormats(text);

  const char separator = FindSeparator(text);
  const std::vector<Row> sample = Sample(text, separator);
  std::optional<Layout> layout = FindHeader(sample, file.column);
  if (!layout && !file.column.empty())
    throw Error(ErrorCode::kInvalidInput, "the list has no column " + Quoted(file.column));
  if (!layout) layout = GuessColumn(sample);
  if (layout->columns.empty()) layout = {.columns = {0}, .guessed = true};
  Reader reader(*layout, lenient, visit);
  VisitRows(text, separator, [&](const Row& row) {
    reader.Read(row);
    return true;
  });
  return reader.Notes();
}

}  // namespace search
}  // namespace tarn::query
