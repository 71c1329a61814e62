#include "ingest/crawl/sample.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "catalog/external/text.h"
#include "ingest/crawl/shape.h"

namespace tarn::ingest {
namespace {

using catalog::external::FileFormat;
using iceberg::TypeId;

constexpr std::string_view kBlanks = " \t\r\n";

/// Not so a line such as "[INFO] started".
bool IsJson(std::string_view text) {
  if (!text.starts_with('[')) return text.starts_with('{');
  const std::size_t next = text.find_first_not_of(kBlanks, 1);
  return next != std::string_view::npos && (text[next] == '{' || text[next] == ']');
}

/// A stray first line is then reported as such, and does not turn the file into CSV.
bool IsJsonFile(std::string_view text) {
  const std::size_t second = text.find_first_not_of(kBlanks, text.find('\n'));
  return IsJson(text) || (second != std::string_view::npos && IsJson(text.substr(second)));
}

/// Such as 1,5 or 1,234.5.
bool HasNumberCommas(std::string_view text) {
  return text.find(',') != std::string_view::npos &&
         text.find_first_not_of("0123456789,.-") == std::string_view::npos &&
         std::ranges::count(text, '.') <= 1;
}

/// `observe` returns what is wrong with a record, if anything.
template <typename Observe>
void ReadRecords(TextFile& text, const CrawlRequest& request, Sample& sample, Observe observe) {
  for (RecordBlock block; text.Read(block);) {
    if (request.cancel != nullptr) request.cancel->ThrowIfCancelled();
    for (const TextRecord& record : block.records) {
      const std::string fault = record.fault.empty() ? observe(record.text) : std::string(record.fault);
      if (!fault.empty() && sample.fault.empty())
        sample.fault = fmt::format("the record on line {} is malformed: {}", record.line, fault);
    }
    if (!request.full && !block.records.empty()) return;
  }
}

void ReadJson(TextFile& text, const Sampler& sampler, Sample& sample) {
  sample.format = FileFormat::kJson;
  text.Start({.json = true, .records_key = kRecordsKey});
  JsonParser parser(sampler.limits.json_depth);
  ReadRecords(text, sampler.request, sample, [&](std::string_view record) -> std::string {
    const JsonNode* object = parser.Parse(record);
    if (object == nullptr) return parser.fault();
    return ObserveRecord(sample.rows, *object)
               ? ""
               : "it has an empty key, or two that differ only in letter case";
  });
}

void ReadCsv(TextFile& text, const Sampler& sampler, Sample& sample) {
  sample.format = FileFormat::kCsv;
  const CsvLayout& layout = sample.csv;
  std::vector<iceberg::Field>& columns = sample.rows.fields;
  for (std::size_t i = 0; i < layout.width; ++i)
    columns.push_back(
        {.name = layout.names.empty() ? fmt::format("col{}", i) : layout.names[i], .type = {kNoShape}});
  if (layout.titled)
    sample.doubts.insert(fmt::format(
        "line {} was taken for the header, and those above it are skipped as titles", layout.header_line));
  text.Start(layout.framing());
  CsvSplitter splitter;
  std::vector<std::int64_t> numbers_ahead(columns.size());
  ReadRecords(text, sampler.request, sample, [&](std::string_view record) -> std::string {
    const std::vector<CsvField>& fields = splitter.Split(record, layout.dialect);
    if (layout.IsFiller(record, fields)) return "";
    if (std::string fault = layout.FaultOf(record, fields); !fault.empty()) return fault;
    if (!layout.names.empty() && EqualsIgnoreCase(catalog::external::Trim(fields[0].text), "total"))
      sample.doubts.emplace(
          "a row starts with Total, and is read as any other; leave it out of sums with WHERE");
    if (fields.size() < columns.size())
      sample.doubts.emplace("some rows are shorter than their header; the missing values are NULL");
    for (std::size_t i = 0; i < std::min(fields.size(), columns.size()); ++i) {
      const std::string_view value = catalog::external::Trim(fields[i].text);
      if (IsAbsent(value)) continue;
      const TypeId type = TypeOfText(value);
      Widen(columns[i].type, {type});
      numbers_ahead[i] += type == TypeId::kLong || type == TypeId::kDouble || HasNumberCommas(value) ? 1 : -1;
    }
    return "";
  });
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].type.id != TypeId::kString || numbers_ahead[i] <= 0) continue;
    sample.doubts.insert(fmt::format(
        "the column {} is a string: not all its numbers are written plainly, as 1234.5 is", columns[i].name));
  }
}

}  // namespace

Sample Sampler::Read(const storage::ObjectInfo& file, std::optional<bool> header,
                     const std::vector<iceberg::Field>& columns) const {
  Sample sample{.file = &file};
  try {
    const auto opened = OpenListedFile(store, file);
    if (IsParquet(*opened)) {
      sample.rows = ParquetShape(opened);
      sample.format = FileFormat::kParquet;
      return sample;
    }
    TextFile text(opened, kSampledBytes, limits);
    const std::size_t start = text.head().find_first_not_of(kBlanks);
    if (start == std::string_view::npos) {
      sample.blank = true;
    } else if (IsJsonFile(text.head().substr(start))) {
      ReadJson(text, *this, sample);
    } else {
      sample.csv = GuessCsvLayout(text, header);
      if (!columns.empty())
        sample.csv = FindCsvHeader(text, sample.csv.dialect, columns).value_or(sample.csv);
      ReadCsv(text, *this, sample);
    }
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled || error.code() == ErrorCode::kLimitExceeded) throw;
    sample.fault = error.what();
    sample.unreachable = error.code() != ErrorCode::kInvalidInput;
  }
  return sample;
}

std::vector<std::size_t> ChooseSample(std::span<const storage::ObjectInfo> files) {
  std::vector<std::size_t> chosen(files.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  if (files.size() <= kSampledFiles) return chosen;
  constexpr std::size_t kHalf = kSampledFiles / 2;
  std::ranges::nth_element(chosen, chosen.begin() + kHalf, std::greater(),
                           [&](std::size_t i) { return std::pair(files[i].modified, i); });
  chosen.resize(kHalf);
  for (std::size_t i = 0; i < kHalf; ++i) chosen.push_back(i * (files.size() - 1) / (kHalf - 1));
  std::ranges::sort(chosen);
  chosen.erase(std::ranges::unique(chosen).begin(), chosen.end());
  return chosen;
}

}  // namespace tarn::ingest
