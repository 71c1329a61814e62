#include "detect/events/seen_tables.h"

#include <bit>
#include <duckdb/common/types/data_chunk.hpp>

#include "query/commands/context.h"
#include "query/lake_catalog.h"
#include "query/lake_schema.h"

namespace tarn::detect {
namespace {

using ingest::Kind;
using ingest::Value;

class ChunkBatch final : public TableRules::Batch {
 public:
  ChunkBatch(const TableColumns& columns, const std::set<CellId>& cells)
      : vectors_(columns.size()), formats_(cells.size()) {
    present_.resize(columns.size());
    for (const CellId cell : cells) {
      selected_.push_back(&vectors_[static_cast<std::size_t>(cell)]);
      selected_.back()->kind = columns[cell].kind;
    }
  }

  void Take(duckdb::DataChunk& chunk) {
    size_ = chunk.size();
    for (std::size_t place = 0; place < selected_.size(); ++place) {
      CellVector& vector = *selected_[place];
      duckdb::UnifiedVectorFormat& format = formats_[place];
      chunk.data[place].ToUnifiedFormat(size_, format);
      vector.values = format.data;
      vector.places = format.sel->data();
      vector.valid = format.validity.GetData();
      vector.selected = true;
      present_[static_cast<std::size_t>(&vector - vectors_.data())] =
          vector.places == nullptr ? vector.valid : nullptr;
    }
  }

  std::size_t size() const override { return size_; }

  Value Get(CellId cell) const override {
    const auto& [values, places, valid, kind, selected] = vectors_[static_cast<std::size_t>(cell)];
    if (!selected) throw Error(ErrorCode::kInternal, "a rule read a column that its scan left out");
    const duckdb::idx_t at = places == nullptr ? row_ : places[row_];
    if (valid != nullptr && !duckdb::ValidityMask::RowIsValid(valid[at / 64], at % 64)) return {};
    switch (kind) {
      case Cell::Kind::kInt:
        return Value::Of(std::int64_t{At<std::int32_t>(values, at)}, 0);
      case Cell::Kind::kLong:
        return Value::Of(At<std::int64_t>(values, at), 0);
      case Cell::Kind::kBoolean:
        return Value::Of(std::int64_t{At<bool>(values, at) ? 1 : 0}, 0, Kind::kBoolean);
      case Cell::Kind::kDouble:
        return Value::Of(std::bit_cast<std::int64_t>(At<double>(values, at)), 0, Kind::kReal);
      case Cell::Kind::kTime:
        return Value::Of(At<std::int64_t>(values, at), 0, Kind::kTime);
      default: {
        const auto& text = At<duckdb::string_t>(values, at);
        __builtin_prefetch(text.GetData() + text.GetSize() + kCacheLine);
        return Value::Of({text.GetData(), text.GetSize()}, 0,
                         kind == Cell::Kind::kJson ? Kind::kJson : Kind::kText);
      }
    }
  }

 private:
  /// The next rows are fetched ahead, since a row reads more columns than the processor can follow.
  static constexpr std::size_t kCacheLine = 64;

  /// Small, since a row may be asked for hundreds of cells.
  struct CellVector {
    duckdb::const_data_ptr_t values = nullptr;
    const duckdb::sel_t* places = nullptr;
    const duckdb::validity_t* valid = nullptr;
    Cell::Kind kind = Cell::Kind::kText;
    bool selected = false;
  };

  template <typename Type>
  static const Type& At(duckdb::const_data_ptr_t values, duckdb::idx_t at) {
    __builtin_prefetch(values + (at * sizeof(Type)) + (2 * kCacheLine));
    return reinterpret_cast<const Type*>(values)[at];
  }

  std::vector<CellVector> vectors_;  ///< By cell.
  std::vector<CellVector*> selected_;
  std::vector<duckdb::UnifiedVectorFormat> formats_;  ///< What those point into.
  std::size_t size_ = 0;
};

}  // namespace

std::vector<catalog::TableRecord> ReadableLogTables(query::StatementContext& context) {
  const catalog::Warehouse* warehouse = query::LakeView::Of(context.duckdb()).warehouse();
  if (warehouse == nullptr) return {};
  std::vector<catalog::TableRecord> tables = warehouse->catalog().ListTables(query::kDefaultDatabase);
  policy::Guard& guard = context.guard();
  std::erase_if(tables, [&](const catalog::TableRecord& table) {
    if (table.kind != catalog::TableKind::kIceberg) return true;
    return !guard.is_owner() &&
           !(guard.Allows(policy::Action::kSelect, {table.name.database, table.name.table}) &&
             guard.Decide(table, {}).allowed());
  });
  return tables;
}

std::filesystem::path SourcesFolder(query::StatementContext& context) {
  const catalog::Warehouse* warehouse = query::LakeView::Of(context.duckdb()).warehouse();
  if (warehouse != nullptr) return warehouse->sources_folder();
  return ingest::SourceLibrary::OfLake(context.service().lake().folder).folder();
}

SeenTable See(query::StatementContext& context, const catalog::TableRecord& table) {
  const duckdb::CatalogEntry* entry = query::LakeView::Of(context.duckdb()).FindUngoverned(table.name);
  if (entry == nullptr) return {};
  policy::Guard& guard = context.guard();
  return {query::MetadataOf(*entry),
          guard.is_owner() ? policy::Sight{.whole = true} : guard.Decide(table, {}).sight};
}

void ScanCells(query::StatementContext& context, const Rows& rows, const TableColumns& columns,
               const std::set<CellId>& cells, const std::function<void(TableRules::Batch&)>& visit) {
  std::string selected;
  for (const CellId cell : cells) selected.append(selected.empty() ? "" : ", ").append(columns[cell].sql);
  ChunkBatch batch(columns, cells);
  ScanRows(context, rows, selected, "true", [&](duckdb::DataChunk& chunk) {
    batch.Take(chunk);
    visit(batch);
  });
}

}  // namespace tarn::detect
