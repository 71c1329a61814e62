#include "ingest/crawl/plain_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "base/text.h"
#include "catalog/external/folders.h"
#include "iceberg/parallel_reads.h"
#include "ingest/crawl/path_layout.h"
#include "ingest/crawl/shape.h"
#include "ingest/crawl/text_format.h"

namespace tarn::ingest {
namespace {

namespace external = catalog::external;
using external::FileFormat;
using external::Table;
using iceberg::Type;
using storage::ObjectInfo;

/// Files of one kind can be read as one table. The rest matters only for CSV, and `width` and `separator`
/// only without a header.
struct Kind {
  FileFormat format = FileFormat::kParquet;
  std::size_t width = 0;
  char separator = 0;

  auto operator<=>(const Kind&) const = default;

  std::string ToString() const {
    if (format != FileFormat::kCsv) return format == FileFormat::kParquet ? "Parquet" : "JSON";
    if (width <= 1) return width == 0 ? "CSV with a header" : "plain text";
    return fmt::format("CSV of {} fields between {:?}, with no header", width, separator);
  }
};

/// A few lines of plain text may have as many words each by chance.
bool IsWords(const Kind& kind) { return kind.separator == ' '; }

std::optional<Kind> KindOf(const Sample& sample) {
  if (!sample.format) return std::nullopt;
  if (sample.format != FileFormat::kCsv || !sample.csv.names.empty()) return Kind{*sample.format};
  return Kind{FileFormat::kCsv, sample.csv.width, sample.csv.dialect.separator};
}

/// Empty for a table whose columns only its author can know.
std::optional<Kind> KindOf(const Table& table) {
  const TextFormat text(table);
  if (text.kind == FileFormat::kParquet || text.kind == FileFormat::kJson) return Kind{text.kind};
  if (text.csv_columns == TextFormat::CsvColumns::kByPosition) return std::nullopt;
  if (text.csv_columns == TextFormat::CsvColumns::kByHeader) return Kind{text.kind};
  return Kind{text.kind, table.columns.size(), text.framing.dialect.separator};
}

std::string FormatName(FileFormat format) {
  constexpr std::array kNames = {"parquet", "json", "csv", "text", "text"};
  return kNames.at(static_cast<std::size_t>(format));
}

class Describer {
 public:
  Describer(const Sampler& sampler, const std::vector<ObjectInfo>& files, Table table, CrawlReport& report)
      : sampler_(sampler), files_(files), table_(std::move(table)), report_(report) {}

  Table Create() {
    TakeSamples(sampler_.request.header, {});
    kind_ = UsualKind();
    Type rows = MergeSamples();
    if (rows.fields.empty())
      throw Error(ErrorCode::kInvalidInput, "the files at " + table_.location + " have no columns");
    Complete(rows);
    table_.columns = std::move(rows.fields);
    SetFormat();
    std::vector<ObjectInfo> kept;
    std::ranges::copy_if(files_, std::back_inserter(kept),
                         [&](const ObjectInfo& file) { return !external::IsExcluded(excluded_, file); });
    InferPartitionKeys(table_, kept);
    return std::move(table_);
  }

  Table Update(CrawledTable& summary) {
    const std::optional<Kind> kind = KindOf(table_);
    if (!kind) return std::move(table_);
    kind_ = *kind;
    const bool by_header = kind_.format == FileFormat::kCsv && kind_.width == 0;
    TakeSamples(sampler_.request.header, by_header ? table_.columns : std::vector<iceberg::Field>());
    Type found = MergeSamples();
    std::erase_if(found.fields, [&](const iceberg::Field& field) {
      return external::FindField(table_.partition_keys, field.name);
    });
    Type rows{.id = iceberg::TypeId::kStruct, .fields = std::move(table_.columns)};
    Differences differences =
        Reconcile(rows, found, kind_.format != FileFormat::kParquet, sampler_.request.accept_changes);
    table_.columns = std::move(rows.fields);
    summary.new_columns = std::move(differences.added);
    report_.changes = std::move(differences.changes);
    for (const auto& [column, from, to] : differences.narrower)
      report_.warnings.push_back(fmt::format(
          "the files have the column {} as {}; its type stays {}, which holds that", column, to, from));
    return std::move(table_);
  }

  std::int64_t sampled() const { return std::ssize(samples_); }

 private:
  void TakeSamples(std::optional<bool> header, const std::vector<iceberg::Field>& columns) {
    const external::ExcludedFiles before = external::ExcludedFilesOf(table_);
    const std::vector<std::size_t> chosen = ChooseSample(files_);
    for (std::size_t i = 0; i < files_.size(); ++i) {
      if (sampler_.request.full || std::ranges::binary_search(chosen, i) ||
          before.contains(files_[i].location))
        samples_.push_back({.file = &files_[i]});
    }
    iceberg::ReadInParallel(table_.location, samples_.size(), [&](std::size_t i) {
      if (sampler_.request.cancel != nullptr) sampler_.request.cancel->ThrowIfCancelled();
      samples_[i] = sampler_.Read(*samples_[i].file, header, columns);
      Share(samples_[i]);
    });
  }

  /// A full crawl may read millions of files, so past a sample's worth their shapes are merged as they come.
  void Share(Sample& sample) {
    const std::optional<Kind> kind = KindOf(sample);
    if (!kind || sample.format == FileFormat::kCsv) return;
    const std::scoped_lock lock(mutex_);
    std::vector<Sample*>& holders = shapes_[*kind];
    if (holders.size() < kSampledFiles) {
      holders.push_back(&sample);
      return;
    }
    Widen(holders.back()->rows, sample.rows, &clashes_);
    sample.rows = {iceberg::TypeId::kStruct};
  }

  Kind UsualKind() const {
    std::map<Kind, std::size_t> counts;
    for (const Sample& sample : samples_) {
      // A note beside the data must not outvote it.
      const bool prose = sample.format == FileFormat::kCsv && sample.csv.width <= 1;
      if (const std::optional<Kind> kind = KindOf(sample))
        counts[*kind] += prose || IsWords(*kind) ? 1 : samples_.size();
    }
    const auto rank = [](const auto& entry) { return std::pair(entry.second, IsWords(entry.first)); };
    if (!counts.empty()) return std::ranges::max_element(counts, {}, rank)->first;
    const Sample& first = samples_.at(0);
    throw Error(ErrorCode::kInvalidInput,
                fmt::format("no file at {} can be read as Parquet, JSON or CSV; {}: {}", table_.location,
                            first.file->location, first.blank ? "the file is empty" : first.fault));
  }

  /// One CSV file says too little to tell a header from a row of text; the others settle it.
  void Reconsider(Sample& sample, const Type& rows) const {
    if (kind_.format != FileFormat::kCsv || sample.format != FileFormat::kCsv || KindOf(sample) == kind_)
      return;
    if (kind_.width == 0) sample = sampler_.Read(*sample.file, std::nullopt, rows.fields);
    if (kind_.width != 0 && sample.csv.doubtful) sample = sampler_.Read(*sample.file, false, {});
    if (kind_.width == 1 && sample.csv.names.empty() && sample.csv.dialect.separator == ' ') {
      sample = {.file = sample.file,
                .format = FileFormat::kCsv,
                .csv = {.dialect = {.separator = kind_.separator}, .width = 1}};
    }
  }

  Type MergeSamples() {
    Type rows{iceberg::TypeId::kStruct};
    for (const Sample& sample : samples_) {
      if (KindOf(sample) == kind_) Widen(rows, sample.rows, &clashes_);
    }
    std::set<std::string> doubts;
    for (Sample& sample : samples_) {
      if (KindOf(sample) != kind_) {
        Reconsider(sample, rows);
        if (KindOf(sample) == kind_) Widen(rows, sample.rows, &clashes_);
      }
      Judge(sample);
      if (KindOf(sample) == kind_) doubts.merge(sample.doubts);
    }
    std::ranges::copy(doubts, std::back_inserter(report_.warnings));
    external::SetExcludedFiles(table_, excluded_);
    for (const std::string& column : clashes_)
      report_.warnings.push_back(
          fmt::format("the files differ in the type of the column {}; only string holds them all", column));
    return rows;
  }

  void Judge(const Sample& sample) {
    const std::optional<Kind> kind = KindOf(sample);
    const std::string& file = sample.file->location;
    if (sample.blank && kind_.format != FileFormat::kParquet) return;
    if (kind == kind_ || sample.unreachable) {
      const bool passed_over = !sample.unreachable && table_.Flag(external::kSkipMalformedProperty);
      if (!sample.fault.empty() && !passed_over)
        report_.failures.push_back({file, sample.fault + "; queries fail on it"});
      return;
    }
    excluded_[file] = sample.file->size;
    std::string why = sample.blank ? "the file is blank" : sample.fault;
    if (kind) why = fmt::format("the file is {}, and the table {}", kind->ToString(), kind_.ToString());
    report_.failures.push_back({file, why + "; it is left out"});
  }

  void SetFormat() {
    table_.properties["classification"] = FormatName(kind_.format);
    if (kind_.format == FileFormat::kParquet) {
      table_.serde = external::kParquetSerde;
      return;
    }
    if (kind_.format == FileFormat::kJson) {
      table_.serde = external::kJsonSerde;
      table_.properties[external::kRecordsKeyProperty] = kRecordsKey;
      return;
    }
    std::vector<const CsvLayout*> layouts;
    for (const Sample& sample : samples_) {
      if (KindOf(sample) == kind_) layouts.push_back(&sample.csv);
    }
    const bool backslash =
        std::ranges::any_of(layouts, [](const CsvLayout* csv) { return csv->dialect.escape.has_value(); });
    table_.serde = external::kCsvSerde;
    table_.serde_properties = {{"separatorChar", {layouts.at(0)->dialect.separator}},
                               {"escapeChar", backslash ? "\\" : "\""},
                               {"serialization.null.format", ""}};
    table_.properties[external::kCsvColumnsProperty] = kind_.width == 0 ? "header" : "exact";
    if (std::ranges::all_of(layouts, &CsvLayout::doubtful)) {
      report_.warnings.push_back(
          fmt::format("every column is text, and line {} was taken for a header; if it is a row, drop the "
                      "table and crawl with --no-header",
                      layouts[0]->header_line));
    } else if (kind_.width == 1) {
      report_.warnings.emplace_back("the lines have no separator in common, so each is one value");
    } else if (kind_.width != 0 && !sampler_.request.header) {
      report_.warnings.emplace_back(
          "no header was found; if there is one, drop the table and crawl with --header");
    }
  }

  const Sampler& sampler_;
  const std::vector<ObjectInfo>& files_;
  Table table_;
  CrawlReport& report_;
  Kind kind_;
  std::vector<Sample> samples_;
  external::ExcludedFiles excluded_;
  std::mutex mutex_;
  std::map<Kind, std::vector<Sample*>> shapes_;
  std::vector<std::string> clashes_;
};

}  // namespace

Table DescribeFiles(const Sampler& sampler, const std::string& location, const std::vector<ObjectInfo>& files,
                    const std::optional<Table>& standing, CrawledTable& summary, CrawlReport& report) {
  Describer describer(sampler, files, standing.value_or(Table{.location = location}), report);
  Table table = standing ? describer.Update(summary) : describer.Create();
  summary.format = FormatName(table.format());
  summary.columns = std::ssize(table.columns);
  summary.sampled_files = describer.sampled();
  for (const iceberg::Field& key : table.partition_keys) summary.partition_keys.push_back(key.name);
  return table;
}

}  // namespace tarn::ingest
