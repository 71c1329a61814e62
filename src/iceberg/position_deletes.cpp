#include "iceberg/position_deletes.h"

#include <parquet/types.h>

#include <array>

#include "base/error.h"
#include "iceberg/data_file_writer.h"
#include "iceberg/delete_index.h"
#include "iceberg/leaf_reader.h"

namespace tarn::iceberg {

DataFile WritePositionDeletes(storage::ObjectStore& store, const TableMetadata& table, const DataFile& data,
                              const std::vector<bool>& deleted) {
  constexpr std::size_t kRowGroupRows = 262144;
  const Schema schema{.fields = {{kDeletedPathId, "file_path", {TypeId::kString}, true},
                                 {kDeletedPositionId, "pos", {TypeId::kLong}, true}}};
  const DataFileFormat format(table, schema, data.spec_id);
  DataFileWriter writer(store, format, data.partition);
  std::vector<std::int64_t> positions;
  for (std::size_t row = 0; row < deleted.size(); ++row) {
    if (deleted[row]) positions.push_back(static_cast<std::int64_t>(row));
    if (positions.empty() || (positions.size() < kRowGroupRows && row + 1 < deleted.size())) continue;
    const std::vector paths(positions.size(), parquet::ByteArray(data.location));
    writer.Write(0, {.count = std::ssize(paths), .values = paths.data(), .cycle = 1});
    writer.Write(1, {.count = std::ssize(positions), .values = positions.data()});
    writer.EndRowGroup();
    positions.clear();
  }
  writer.Finish();
  DataFile file = writer.Commit();
  file.content = FileContent::kPositionDeletes;
  // Equal, whole bounds are how every reader learns that no other data file is concerned.
  for (ColumnMetrics& column : file.metrics) {
    if (column.field_id == kDeletedPathId) column.lower_bound = column.upper_bound = data.location;
  }
  return file;
}

void ReadPositionDeletes(storage::ObjectStore& store, const TableMetadata& table, const DataFile& file,
                         const std::function<void(const std::string&, std::int64_t)>& visit) {
  ReadLeaves(store, table, file, std::array{kDeletedPathId, kDeletedPositionId},
             [&](std::span<const Literal> row) {
               const auto* path = std::get_if<std::string>(row.data());
               const auto* position = std::get_if<std::int64_t>(&row[1]);
               if (path == nullptr || position == nullptr)
                 throw Error(ErrorCode::kCorrupt,
                             "the delete file '" + file.location + "' has a row without a path or position");
               visit(*path, *position);
             });
}

}  // namespace tarn::iceberg
