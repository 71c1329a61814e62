#include "detect/live/row_digests.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <duckdb/common/types/data_chunk.hpp>
#include <duckdb/parser/keyword_helper.hpp>
#include <unordered_map>

#include "engine/statement_io.h"
#include "query/commands/context.h"

namespace tarn::detect {
namespace {

using duckdb::FlatVector;
using duckdb::KeywordHelper;

constexpr duckdb::idx_t kFirstPart = 4;

/// A list or a map counts as one.
void AddLeaves(const iceberg::Field& field, const std::string& expression, std::vector<std::string>& leaves) {
  if (field.type.id != iceberg::TypeId::kStruct) return leaves.push_back(expression);
  for (const iceberg::Field& member : field.type.fields) {
    AddLeaves(member,
              fmt::format("struct_extract({}, {})", expression, KeywordHelper::WriteQuoted(member.name)),
              leaves);
  }
}

std::string ColumnsOf(const iceberg::Schema& schema) {
  std::vector<std::string> leaves;
  for (const iceberg::Field& field : schema.fields)
    AddLeaves(field, KeywordHelper::WriteQuoted(field.name, '"'), leaves);
  std::vector<std::vector<std::string>> parts(std::min(leaves.size(), RowDigest::kParts));
  for (std::size_t i = 0; i < leaves.size(); ++i) parts[i % parts.size()].push_back(leaves[i]);

  const auto hash_or_zero = [&](const char* path, const char* expression) {
    if (schema.FindByPath(path) == nullptr) return std::string("0::UBIGINT");
    return fmt::format("CASE WHEN {0} IS NULL THEN 0::UBIGINT ELSE hash({0}) END", expression);
  };
  std::string columns = fmt::format(R"("$file_number", "$row_number", {}, {})", hash_or_zero("ts", "ts"),
                                    hash_or_zero("metadata.uid", "struct_extract(metadata, 'uid')"));
  for (const std::vector<std::string>& part : parts)
    columns += fmt::format(", hash({})", fmt::join(part, ", "));
  return columns;
}

}  // namespace

std::uint64_t RowDigest::Hash() const { return XXH3_64bits(this, sizeof *this); }

void RowDigests::Scan(const RowSet& rows, const Visit& visit) const {
  engine::StatementIo& io = engine::StatementIo::Of(context_.duckdb());
  std::unordered_map<std::uint64_t, const RowSet::File*> files;
  for (const auto& [location, file] : rows.files()) files[io.FileNumber(location)] = &file;
  const FileChoice choice = rows.Choose(table_);
  ScanRows(context_, {name_, {}, &choice}, ColumnsOf(table_.schema()), "true", [&](duckdb::DataChunk& chunk) {
    chunk.Flatten();
    for (duckdb::idx_t row = 0; row < chunk.size(); ++row) {
      const auto cell = [&](duckdb::idx_t column) {
        return FlatVector::GetData<std::uint64_t>(chunk.data[column])[row];
      };
      RowDigest digest{.time = cell(2), .uid = cell(3)};
      for (duckdb::idx_t column = kFirstPart; column < chunk.ColumnCount(); ++column)
        digest.parts[column - kFirstPart] = cell(column);
      visit(*files.at(cell(0)),
            static_cast<std::size_t>(FlatVector::GetData<std::int64_t>(chunk.data[1])[row]), digest);
    }
  });
}

}  // namespace tarn::detect
