#include "engine/table_writer.h"

#include <algorithm>

#include "base/limits.h"
#include "engine/errors.h"
#include "engine/parquet_leaves.h"
#include "engine/syntax.h"
#include "engine/types.h"
#include "engine/write_functions.h"

namespace tarn::engine {
namespace {

using duckdb::idx_t;
using iceberg::Field;
using iceberg::Literal;

/// A row group is held in memory, and is what one thread of a scan takes.
constexpr idx_t kRowGroupRows = 131072;
constexpr std::int64_t kRowGroupBytes = 64 * kMiB;

/// The fields from a column down to `field_id`; empty if it is not there.
std::vector<const Field*> PathTo(const std::vector<Field>& fields, int field_id) {
  for (const Field& field : fields) {
    std::vector<const Field*> path = PathTo(field.type.fields, field_id);
    if (path.empty() && field.id != field_id) continue;
    path.insert(path.begin(), &field);
    return path;
  }
  return {};
}

std::vector<const Field*> SourceOf(const iceberg::TableMetadata& table,
                                   const iceberg::PartitionField& field) {
  if (field.transform.kind == iceberg::TransformKind::kVoid && field.transform.unknown_name.empty())
    return {};
  std::vector<const Field*> path = PathTo(table.schema().fields, field.source_id);
  if (path.empty() || !field.transform.Accepts(path.back()->type)) {
    throw Error(ErrorCode::kUnsupported, "cannot write under the partition field '" + field.name + "' (" +
                                             field.transform.Name() + ")");
  }
  return path;
}

}  // namespace

TableWriter::TableWriter(storage::ObjectStore& store, const iceberg::TableMetadata& table,
                         iceberg::ChangeFiles& change, index::IndexWriter* index)
    : store_(store),
      table_(table),
      change_(change),
      format_(table, table.schema()),
      index_(index != nullptr ? *index : own_index_.emplace(store, table)) {
  for (const iceberg::PartitionField& field : table.spec().fields) {
    Source source;
    const std::vector<Field>* siblings = &table.schema().fields;
    for (const Field* step : SourceOf(table, field)) {
      source.positions.push_back(step - siblings->data());
      source.type = &step->type;
      siblings = &step->type.fields;
    }
    sources_.push_back(source.type == nullptr ? std::nullopt : std::optional(source));
  }
}

std::vector<Literal> TableWriter::PartitionOf(const Columns& columns, idx_t row) const {
  const auto value_of = [&](const Source& source) -> Literal {
    const duckdb::RecursiveUnifiedVectorFormat* values = &columns[source.positions[0]];
    idx_t at = row;
    for (const std::size_t position : std::span(source.positions).subspan(1)) {
      at = values->unified.sel->get_index(at);
      if (!values->unified.validity.RowIsValid(at)) return {};
      values = &values->children[position];
    }
    return LiteralAt(values->unified, values->logical_type, at);
  };
  std::vector<Literal> partition(sources_.size());
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    if (const std::optional<Source>& source = sources_[i])
      partition[i] = table_.spec().fields[i].transform.Apply(value_of(*source), *source->type);
  }
  return partition;
}

void TableWriter::Write(duckdb::DataChunk& chunk) {
  chunk.Flatten();
  const std::vector<Field>& fields = table_.schema().fields;
  Columns columns(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (chunk.data.at(i).GetType().InternalType() != ToDuckDb(fields[i].type).InternalType())
      throw Error(ErrorCode::kInternal, "the column " + fields[i].name + " was given another type");
    duckdb::Vector::RecursiveToUnifiedFormat(chunk.data[i], chunk.size(), columns[i]);
  }
  idx_t first = 0;
  std::string key = iceberg::KeyOf(partition_);
  for (idx_t row = 0; row < chunk.size() && !sources_.empty(); ++row) {
    std::vector<Literal> partition = PartitionOf(columns, row);
    std::string next = iceberg::KeyOf(partition);
    if (next == key) continue;
    WriteRun(columns, std::exchange(first, row), row);
    EndFile();
    partition_ = std::move(partition);
    key = std::move(next);
  }
  WriteRun(columns, first, chunk.size());
}

void TableWriter::WriteRun(const Columns& columns, idx_t first, idx_t end) {
  if (first == end) return;
  iceberg::DataFileWriter& file = file_ ? *file_ : file_.emplace(store_, format_, partition_, index_.Watch());
  int leaf = 0;
  for (std::size_t i = 0; i < columns.size(); ++i)
    WriteLeaves(columns[i], table_.schema().fields[i], first, end, file, leaf);
  rows_ += static_cast<std::int64_t>(end - first);
  group_rows_ += end - first;

  const std::int64_t estimate = file.EstimatedSize();
  if (group_rows_ < kRowGroupRows && estimate - group_start_ < kRowGroupBytes &&
      estimate < format_.target_size())
    return;
  file.EndRowGroup();
  group_rows_ = 0;
  group_start_ = file.EstimatedSize();
  // By its true size, or compaction would find the file too small, time after time.
  if (group_start_ >= format_.target_size() / 10 * 9) EndFile();
}

void TableWriter::Flush() {
  EndFile();
  if (own_index_) own_index_->Flush();
}

void TableWriter::EndFile() {
  if (!file_) return;
  file_->Finish();
  change_.Add(file_->Commit());
  file_.reset();
  group_rows_ = 0;
  group_start_ = 0;
  ++files_;
}

void ForEachChunk(duckdb::QueryResult& result, const std::function<void(duckdb::DataChunk&)>& visit) {
  while (!result.HasError()) {
    const auto chunk = result.Fetch();
    if (!chunk) break;
    visit(*chunk);
  }
  if (result.HasError()) throw FromDuckDb(result.GetErrorObject());
}

Expressions PartitionOrder(const iceberg::TableMetadata& table) {
  Expressions keys;
  for (const iceberg::PartitionField& field : table.spec().fields) {
    std::vector<std::string> names;
    for (const Field* step : SourceOf(table, field)) names.push_back(step->name);
    if (!names.empty()) keys.push_back(Call(kPartitionKey, Constant(field.transform.Name()), FieldAt(names)));
  }
  return keys;
}

}  // namespace tarn::engine
