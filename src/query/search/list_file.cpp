#include "query/search/list_file.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>

#include "base/error.h"
#include "base/text.h"
#include "index/field_names.h"
#include "ingest/crawl/text_file.h"

namespace tarn::query::search {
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
  // Else it may be an empty cell.
  const bool semicolon_comments = separator != ';' || text.starts_with("; ");
  for (std::int64_t line = 1; !text.empty(); ++line) {
    string_view record = text.substr(0, ingest::EndOfLine(text));
    Row row{.line = line};
    const string_view start = record.substr(std::min(record.find_first_not_of(" \t"), record.size()));
    row.comment = start.starts_with('#') || start.starts_with("//") || start.starts_with("sep=") ||
                  start.starts_with("```") || (start.starts_with("; ") && semicolon_comments) ||
                  (start.find("---") != kNone && start.find_first_not_of("-:|+ \t") == kNone);
    // So that a stray quote neither swallows the file nor has it searched again for each line.
    const ingest::CsvEnd end = ingest::FindCsvEnd(
        row.comment ? record : text.substr(0, std::max(record.size(), 16 * kKiB)), dialect);
    const bool sound =
        end.kind == ingest::CsvEnd::Kind::kSound && (separator != '\0' || end.size == record.size());
    if (sound) record = text.substr(0, end.size);
    line += std::ranges::count(record, '\n');
    text.remove_prefix(
        std::min(text.size(), record.size() + (text.substr(record.size()).starts_with("\r\n") ? 2 : 1)));
    // Zeek's mark of a header is no column.
    constexpr string_view kZeekHeader = "#fields\t";
    if (row.comment) record = start.substr(start.starts_with(kZeekHeader) ? kZeekHeader.size() : 1);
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
  if (found != known.end()) return found->second;
  // Such as dest_ip. With spaces it is more likely a title.
  const auto kind = header.find(' ') == kNone ? index::KindByName({std::string(header)}) : std::nullopt;
  return kind == index::FieldKind::kAddress || kind == index::FieldKind::kHash ? Holds::kRecognised
                                                                               : Holds::kNothing;
}

bool IsRecognised(string_view cell) { return ReadIndicator(cell, false).recognised(); }

/// Whether `first` is where a hosts file sends the name after it.
bool IsSinkhole(string_view first, string_view second) {
  return (first == "0.0.0.0" || first == "127.0.0.1") && ReadIndicator(second, false).kind == Kind::kDomain;
}

/// The lines with which a hosts file begins.
bool IsHostsPreamble(string_view address, string_view name) {
  const bool own = address.starts_with("127.") || address == "255.255.255.255" || address == "::1" ||
                   address.starts_with("fe") || address.starts_with("ff0");
  return own && (name.starts_with("localhost") || name == "local" || name == "broadcasthost" ||
                 name.starts_with("ip6-"));
}

struct Layout {
  /// Its line is 0 if there is none.
  Row header;
  std::vector<std::size_t> columns;
  /// No header names the columns, so whatever else has an indicator's shape is taken too.
  bool guessed = false;
  /// The user has named the column.
  bool chosen = false;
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
    if (!wanted.empty() && !columns.empty()) return Layout{.header = row, .columns = columns, .chosen = true};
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
    if (layout_.guessed && row.filled() == 2 && ReadIndicator(row[0], false).kind == Kind::kAddress) {
      if (IsHostsPreamble(row[0], row[1])) return;
      if (IsSinkhole(row[0], row[1])) return ReadCell(row[1], Holds::kHosts);
    }
    bool any = false;
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      const bool chosen = std::ranges::count(layout_.columns, i) != 0;
      if (row[i].empty()) continue;
      if (chosen || (layout_.guessed && IsRecognised(row[i]))) {
        ReadCell(row[i], ContentOf(layout_.header[i]));
        any = true;
      } else {
        has_other_cells_ = true;
        if (!layout_.chosen && row.line <= layout_.header.line + kRowsLookedAt && IsRecognised(row[i]))
          unread_.insert(i);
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
    for (const std::size_t column : unread_) {
      notes.push_back(fmt::format("not reading {}, which has such values too; --column names the one to read",
                                  Quoted(layout_.header[column])));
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
  static constexpr auto kRowsLookedAt = static_cast<std::int64_t>(kSampledRows);

  void ReadCell(string_view cell, Holds holds) {
    for (const string_view mark : {" #", "\t#", " //", " ;"}) cell = Trimmed(cell.substr(0, cell.find(mark)));
    for (const string_view bullet : {"- ", "* ", "+ ", "\u2022 "}) {
      if (cell.starts_with(bullet)) cell = Trimmed(cell.substr(bullet.size()));
    }
    Indicator entry = ReadIndicator(cell, lenient_);
    if (entry.recognised()) return Take(std::move(entry));
    if (holds != Holds::kNames && ReadParts(cell)) return;
    if (entry.kind == Kind::kInvalid) return Take(std::move(entry));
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
    for (string_view rest = cell; !rest.empty();) {
      const string_view part = rest.substr(0, rest.find_first_of(" \t,;|"));
      if (!part.empty()) parts.push_back(ReadIndicator(part, false));
      if (parts.size() > kMostIndicators) return false;
      rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    }
    if (parts.size() < 2) return false;
    const bool labelled =
        parts.size() == 2 || parts[parts.size() - 2].given.ends_with(':') || cell.find('|') != kNone;
    if (!parts[0].recognised() && !(labelled && parts.back().recognised())) return false;
    if (parts[0].kind == Kind::kAddress) {
      if (IsHostsPreamble(parts[0].value, parts[1].value)) return true;
      if (IsRangeAfterAddress(std::span(parts).subspan(1))) {
        Take({.given = std::string(cell), .fault = kRangeFault});
        return true;
      }
    }
    if (IsSinkhole(parts[0].value, parts[1].given)) parts.erase(parts.begin());
    for (Indicator& part : parts) {
      const bool has_digit = part.given.find_first_of("0123456789") != kNone;
      if (part.recognised() || (part.kind == Kind::kInvalid && has_digit)) Take(std::move(part));
    }
    return true;
  }

  /// Its last address, or a netmask. Taken one by one, they would stand for less than was meant.
  static bool IsRangeAfterAddress(std::span<const Indicator> rest) {
    if (rest[0].kind == Kind::kAddress) return rest[0].value.starts_with("255.");
    return rest.size() > 1 && rest[1].kind == Kind::kAddress &&
           (rest[0].given == "-" || rest[0].given == "\u2013" || rest[0].value == "to");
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
  /// The columns that have indicators, though their headers do not say so.
  std::set<std::size_t> unread_;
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
  CheckListSize(file.text.size());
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

}  // namespace tarn::query::search
