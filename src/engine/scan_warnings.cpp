#include "engine/scan_warnings.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace tarn::engine {
namespace {

std::string PathOf(const std::vector<iceberg::Field>& fields, int field_id) {
  for (const iceberg::Field& field : fields) {
    if (field.id == field_id) return field.name;
    if (const std::string rest = PathOf(field.type.fields, field_id); !rest.empty())
      return field.name + "." + rest;
  }
  return {};
}

}  // namespace

ScanWarnings::Table& ScanWarnings::Of(const iceberg::TableMetadata& table) {
  const auto [entry, is_new] =
      tables_.try_emplace(fmt::format("{}@{}", table.uuid, table.current_snapshot_id.value_or(0)));
  if (is_new && !table.spec().fields.empty())
    entry->second.partition_column = PathOf(table.schema().fields, table.spec().fields[0].source_id);
  return entry->second;
}

void ScanWarnings::Clear() {
  const std::scoped_lock lock(mutex_);
  tables_.clear();
  notes_.clear();
}

void ScanWarnings::Note(std::string message) {
  const std::scoped_lock lock(mutex_);
  notes_.insert(std::move(message));
}

void ScanWarnings::NoteFiles(const iceberg::TableMetadata& table, std::int64_t files_total) {
  const std::scoped_lock lock(mutex_);
  Of(table).files_total = files_total;
}

void ScanWarnings::NoteRead(const iceberg::TableMetadata& table, const std::string& name,
                            std::uint64_t file_number) {
  const std::scoped_lock lock(mutex_);
  Table& known = Of(table);
  known.name = name;
  known.read.insert(file_number);
}

void ScanWarnings::NoteWrapped(const iceberg::TableMetadata& table, const WrappedColumn& column) {
  const bool partitions =
      std::ranges::count(table.spec().fields, column.field_id, &iceberg::PartitionField::source_id) > 0;
  if (!partitions && !column.compared) return;
  const std::scoped_lock lock(mutex_);
  Of(table).wrapped[column.field_id] = {PathOf(table.schema().fields, column.field_id), column.wrapper,
                                        partitions};
}

void ScanWarnings::NoteUsed(const iceberg::TableMetadata& table, int field_id) {
  const std::scoped_lock lock(mutex_);
  Of(table).used.insert(field_id);
}

std::vector<std::string> ScanWarnings::Messages() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> messages(notes_.begin(), notes_.end());
  for (const auto& [key, table] : tables_) {
    if (table.files_total < 2 || table.read.size() < 2) continue;
    const bool all = std::ssize(table.read) >= table.files_total;
    const std::size_t before = messages.size();
    for (const auto& [field_id, wrapped] : table.wrapped) {
      if (table.used.contains(field_id) || (!all && !wrapped.partitions)) continue;
      messages.push_back(
          fmt::format("{} on {} kept a condition from pruning {}; compare the bare column with a constant",
                      wrapped.wrapper, wrapped.column, table.name));
    }
    if (!all) continue;
    std::string message = fmt::format("the scan of {} pruned nothing, and read all {} files", table.name,
                                      FormatCount(table.files_total));
    if (messages.size() == before && !table.partition_column.empty() && table.used.empty())
      message += fmt::format("; a condition on {} would skip partitions", table.partition_column);
    messages.push_back(std::move(message));
  }
  return messages;
}

}  // namespace tarn::engine
