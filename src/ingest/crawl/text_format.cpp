#include "ingest/crawl/text_format.h"

#include "base/text.h"
#include "catalog/external/text.h"

namespace tarn::ingest {
namespace {

using catalog::external::BadProperty;
using catalog::external::FileFormat;
using catalog::external::ParseNumber;
using catalog::external::Table;
namespace external = catalog::external;

std::optional<char> Character(const Table& table, std::string_view key) {
  const std::optional<std::string> text = table.Setting(key);
  if (!text || text->empty()) return std::nullopt;
  // Hive takes a number for the byte of that value.
  if (const auto code = ParseNumber<std::int8_t>(*text)) return static_cast<char>(*code);
  if (text->size() != 1) throw BadProperty(key, "one ASCII character");
  return text->front();
}

std::int64_t Count(const Table& table, std::string_view key, std::int64_t most) {
  const auto count = ParseNumber<std::int64_t>(external::Trim(table.Setting(key).value_or("0")));
  if (!count || *count < 0 || *count > most)
    throw BadProperty(key, "a whole number up to " + FormatCount(most));
  return *count;
}

void ReadJson(const Table& table, TextFormat& format) {
  format.framing.json = true;
  const bool cloudtrail = ToLower(table.serde).ends_with("cloudtrailserde");
  format.framing.records_key =
      table.Setting(external::kRecordsKeyProperty).value_or(cloudtrail ? "Records" : "");
  format.skip_malformed = format.skip_malformed || table.Flag("ignore.malformed.json");
  format.ignore_case = table.Flag("case.insensitive", true);
  format.dots_in_keys = table.Flag("dots.in.keys");
  constexpr std::string_view kMapping = "mapping.";
  for (const auto* properties : {&table.serde_properties, &table.properties}) {
    for (const auto& [name, key] : *properties) {
      if (name.starts_with(kMapping)) format.keys[ToLower(name.substr(kMapping.size()))] = key;
    }
  }
}

void ReadCsv(const Table& table, TextFormat& format) {
  format.framing.dialect = {.separator = Character(table, "separatorChar").value_or(','),
                            .quote = Character(table, "quoteChar").value_or('"'),
                            .escape = Character(table, "escapeChar").value_or('\\')};
  if (format.framing.dialect.separator == format.framing.dialect.quote)
    throw BadProperty("quoteChar", "other than separatorChar");
  const std::optional<std::string> columns = table.Setting(external::kCsvColumnsProperty);
  if (!columns) return;
  if (columns != "header" && columns != "exact")
    throw BadProperty(external::kCsvColumnsProperty, "header or exact");
  format.csv_columns =
      columns == "header" ? TextFormat::CsvColumns::kByHeader : TextFormat::CsvColumns::kExact;
}

void ReadDelimited(const Table& table, TextFormat& format) {
  // Hive's own misspelling is in many tables.
  const char items =
      Character(table, "collection.delim").value_or(Character(table, "colelction.delim").value_or(2));
  const std::optional<char> fields = Character(table, "field.delim");
  format.delimiters = {fields ? *fields : Character(table, "serialization.format").value_or(1),
                       items,
                       Character(table, "mapkey.delim").value_or(3),
                       4,
                       5,
                       6,
                       7,
                       8};
  format.escape = Character(table, "escape.delim");
  format.null_text = format.null_text.value_or("\\N");
  format.last_takes_rest = table.Flag("serialization.last.column.takes.rest");
  if (Character(table, "line.delim").value_or('\n') != '\n') throw BadProperty("line.delim", "'\\n'");
}

}  // namespace

TextFormat::TextFormat(const Table& table)
    : kind(table.format()),
      framing{.dialect = {.quote = std::nullopt},
              .header_lines = Count(table, "skip.header.line.count", 1'000'000'000),
              .footer_lines = static_cast<std::size_t>(Count(table, "skip.footer.line.count", 100))},
      skip_malformed(table.Flag(external::kSkipMalformedProperty)),
      null_invalid(table.Flag("use.null.for.invalid.data")),
      null_text(table.Setting("serialization.null.format")) {
  const std::string encoding = ToLower(table.Setting("serialization.encoding").value_or("utf-8"));
  if (encoding != "utf-8" && encoding != "utf8") throw BadProperty("serialization.encoding", "UTF-8");
  if (kind == FileFormat::kJson) ReadJson(table, *this);
  if (kind == FileFormat::kCsv) ReadCsv(table, *this);
  if (kind == FileFormat::kDelimited) ReadDelimited(table, *this);
  if (kind != FileFormat::kRegex) return;
  regex = table.Setting("input.regex").value_or("");
  if (regex.empty()) throw BadProperty("input.regex", "set for RegexSerDe");
  ignore_case = table.Flag("input.regex.case.insensitive");
}

std::optional<CsvDialect> TextFormat::PositionalDialect() const {
  if (kind == FileFormat::kDelimited) return CsvDialect{.separator = delimiters[0], .quote = std::nullopt};
  if (kind == FileFormat::kCsv && csv_columns == CsvColumns::kByPosition) return framing.dialect;
  return std::nullopt;
}

}  // namespace tarn::ingest
