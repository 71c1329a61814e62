#include "test_lake.h"

#include <arrow/util/compression.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "iceberg/scan.h"
#include "ingest/input/byte_stream.h"

namespace tarn::testing {
namespace {

std::string Compress(arrow::Compression::type type, std::string_view bytes) {
  const auto codec = arrow::util::Codec::Create(type, 1).ValueOrDie();
  const auto* input = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::string packed(codec->MaxCompressedLen(std::ssize(bytes), input), '\0');
  auto* output = reinterpret_cast<std::uint8_t*>(packed.data());
  packed.resize(codec->Compress(std::ssize(bytes), input, std::ssize(packed), output).ValueOrDie());
  return packed;
}

}  // namespace

std::string JsonEvent(std::int64_t n, std::int64_t hour) {
  return fmt::format(R"({{"t":{},"n":{},"text":"a}}\"]{{ b"}})", kStart + (hour * 3600) + (n % 3600), n);
}

std::string JsonEvents(std::int64_t first, std::int64_t end) {
  std::string lines;
  for (std::int64_t n = first; n < end; ++n) lines += JsonEvent(n) + "\n";
  return lines;
}

std::string LineEvents(std::int64_t first, std::int64_t end) {
  std::string lines;
  for (std::int64_t n = first; n < end; ++n) lines += fmt::format("{} {} word\n", kStart, n);
  return lines;
}

std::vector<std::int64_t> Range(std::int64_t first, std::int64_t end) {
  std::vector<std::int64_t> numbers(end - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

std::string Gzip(std::string_view bytes) { return Compress(arrow::Compression::GZIP, bytes); }

std::string Zstd(std::string_view bytes) { return Compress(arrow::Compression::ZSTD, bytes); }

TestLake::TestLake(const std::string& source)
    : warehouse(catalog::OpenSqliteCatalog(folder.path() / "catalog.db"), storage::OpenObjectStore(),
                folder.path() / "warehouse"),
      definition(ingest::ParseSourceDefinition("test.yml", source)),
      options{.scratch_folder = folder.path() / "tmp"} {}

ingest::Summary TestLake::Ingest(std::vector<std::string> paths) {
  ingest::Request with_paths = request;
  with_paths.paths = std::move(paths);
  return ingest::Ingest(warehouse, options, with_paths, definition);
}

ingest::Summary TestLake::Take(std::string_view bytes) {
  return Ingest({Write(fmt::format("file{}", taken_++), bytes)});
}

std::vector<iceberg::DataFile> TestLake::Files(const catalog::TableName& table) const {
  std::vector<iceberg::DataFile> files;
  const std::optional<iceberg::TableVersion> version = warehouse.Load(table);
  const iceberg::Snapshot* snapshot = version ? version->metadata.current_snapshot() : nullptr;
  if (!version || snapshot == nullptr) return files;
  for (iceberg::ScanTask& task :
       iceberg::PlanScan(warehouse.store(), version->metadata, *snapshot, {}).tasks) {
    files.push_back(std::move(task.file));
  }
  return files;
}

std::vector<Json> TestLake::Read(const catalog::TableName& table) const {
  std::vector<Json> rows;
  std::string block(kMiB, '\0');
  for (const iceberg::DataFile& file : Files(table)) {
    const auto stream = ingest::OpenContent(warehouse.store().Open(file.location, file.size), false);
    std::string text;
    while (const std::size_t size = stream->Read(block)) text.append(block, 0, size);
    for (std::size_t at = 0; at < text.size(); at = text.find('\n', at) + 1) {
      rows.push_back(Json::parse(text.substr(at, text.find('\n', at) - at)));
    }
  }
  return rows;
}

std::vector<Json> TestLake::Quarantine() const {
  std::vector<Json> rows = Read({"system", "quarantine"});
  std::ranges::sort(rows, {}, [](const Json& row) { return row["position"].get<std::int64_t>(); });
  return rows;
}

std::vector<std::int64_t> TestLake::Numbers() const {
  std::vector<std::int64_t> numbers;
  for (const Json& row : Rows()) numbers.push_back(row["n"]);
  std::ranges::sort(numbers);
  return numbers;
}

std::size_t TestLake::FilesOnDisk() const {
  return std::ranges::count_if(
      std::filesystem::recursive_directory_iterator(folder.path() / "warehouse"), [](const auto& entry) {
        return entry.path().extension() == ".parquet" || entry.path().extension() == ".tmp";
      });
}

}  // namespace tarn::testing
