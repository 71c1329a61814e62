#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "catalog/external_partitions.h"
#include "catalog/sqlite_file.h"

namespace tarn::catalog {
namespace {

using sqlite::Blob;
using sqlite::Rows;

/// Keeps the order of the keys: a value ends in 00 00, and a zero in it becomes 00 01.
std::string Join(const PartitionKey& key) {
  std::string bytes;
  for (const std::string& value : key) {
    for (const char c : value) {
      bytes += c;
      if (c == '\0') bytes += '\1';
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

PartitionKey Split(std::string_view bytes) {
  PartitionKey key;
  std::string value;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const char c = bytes[i];
    if (c == '\0' && bytes.at(++i) == '\0') {
      key.push_back(std::exchange(value, {}));
    } else {
      value += c;
    }
  }
  return key;
}

std::string IndexKey(const PartitionKey& key, const std::vector<std::size_t>& positions) {
  PartitionKey ordered;
  for (const std::size_t position : positions) ordered.push_back(key.at(position));
  return Join(ordered);
}

class SqlitePartitions final : public ExternalPartitions {
 public:
  explicit SqlitePartitions(SqliteFile& file) : file_(file), db_(file.db) {}

  std::int64_t Add(const std::string& table, const std::vector<Partition>& partitions,
                   Existing existing) override {
    std::int64_t added = 0;
    Change(table, [&](std::int64_t table_id) {
      const Indexes indexes = IndexesOf(table_id);
      for (const Partition& partition : partitions) {
        if (!Has(table_id, partition, existing)) {
          Insert(table_id, partition, indexes);
          ++added;
        } else if (existing == Existing::kRefuse) {
          throw Error(ErrorCode::kAlreadyExists, "there is already a partition " + partition.name,
                      Hint{"ADD IF NOT EXISTS skips it"});
        }
      }
      return added > 0;
    });
    return added;
  }

  std::int64_t Drop(const std::string& table, const std::vector<Partition>& partitions) override {
    std::int64_t dropped = 0;
    Change(table, [&](std::int64_t table_id) {
      for (const Partition& partition : partitions) {
        dropped += db_.Run("DELETE FROM partitions WHERE table_id = ? AND key = ? AND name = ?", table_id,
                           Blob{Join(partition.key)}, partition.name);
      }
      return dropped > 0;
    });
    return dropped;
  }

  bool Replace(const std::string& table, const Partition& partition) override {
    return Change(table, [&](std::int64_t table_id) {
      const std::string key = Join(partition.key);
      if (db_.Run("DELETE FROM partitions WHERE table_id = ? AND key = ?", table_id, Blob{key}) == 0)
        return false;
      Insert(table_id, partition, IndexesOf(table_id));
      return true;
    });
  }

  std::vector<Partition> Find(const std::string& table, const std::string& index,
                              const std::vector<PartitionRange>& ranges) override {
    const std::scoped_lock lock(file_.mutex);
    // While this row is open, every read below sees the catalog at one moment.
    Rows ids = db_.Query(
        "SELECT t.id, coalesce(i.id, 0) FROM tables t "
        "LEFT JOIN partition_indexes i ON i.table_id = t.id AND i.name = ? WHERE t.uuid = ?",
        index, table);
    if (!ids.Next()) throw Gone();
    const bool own_order = ids.Number(1) == 0;
    // An index that was dropped meanwhile narrows nothing.
    const std::vector<PartitionRange> everything(1);
    std::vector<Partition> found;
    for (const PartitionRange& range : own_order && !index.empty() ? everything : ranges) {
      const auto bound = [&](const std::optional<std::string>& next) {
        return Join(range.prefix) + (next ? Join({*next}) : "");
      };
      Rows rows = db_.Query(
          own_order ? "SELECT key, name, location FROM partitions WHERE table_id = ? AND key BETWEEN ? AND ?"
                    : "SELECT p.key, name, location FROM partition_index_entries e "
                      "CROSS JOIN partitions p ON p.id = partition_id "
                      "WHERE index_id = ? AND e.key BETWEEN ? AND ?",
          ids.Number(own_order ? 0 : 1), Blob{bound(range.low)}, Blob{bound(range.high) + '\xff'});
      while (rows.Next()) found.push_back({Split(rows.Bytes(0)), rows.Bytes(1), rows.Bytes(2)});
    }
    std::ranges::sort(found, {}, [](const Partition& each) { return std::tie(each.key, each.name); });
    return found;
  }

  bool CreateIndex(const std::string& table, const PartitionIndex& index) override {
    return Change(table, [&](std::int64_t table_id) {
      Rows created = db_.Query(
          "INSERT INTO partition_indexes (table_id, name, positions) VALUES (?, ?, ?) "
          "ON CONFLICT DO NOTHING RETURNING id",
          table_id, index.name, fmt::format("{}", index.positions));
      if (!created.Next()) return false;
      for (Rows rows = db_.Query("SELECT id, key FROM partitions WHERE table_id = ?", table_id); rows.Next();)
        InsertEntry(created.Number(0), IndexKey(Split(rows.Bytes(1)), index.positions), rows.Number(0));
      return true;
    });
  }

  bool DropIndex(const std::string& table, const std::string& name) override {
    return Change(table, [&](std::int64_t table_id) {
      return db_.Run("DELETE FROM partition_indexes WHERE table_id = ? AND name = ?", table_id, name) > 0;
    });
  }

  std::vector<PartitionIndex> ListIndexes(const std::string& table) override {
    const std::scoped_lock lock(file_.mutex);
    std::vector<PartitionIndex> indexes;
    for (auto& [id, index] : IndexesOf(IdOf(table))) indexes.push_back(std::move(index));
    return indexes;
  }

 private:
  using Indexes = std::vector<std::pair<std::int64_t, PartitionIndex>>;

  static Error Gone() { return {ErrorCode::kNotFound, "the table was dropped meanwhile"}; }

  std::int64_t IdOf(const std::string& table) {
    Rows row = db_.Query("SELECT id FROM tables WHERE uuid = ?", table);
    if (!row.Next()) throw Gone();
    return row.Number(0);
  }

  bool Change(const std::string& table, const std::function<bool(std::int64_t)>& work) {
    const std::scoped_lock lock(file_.mutex);
    return file_.Change([&] { return work(IdOf(table)); });
  }

  Indexes IndexesOf(std::int64_t table_id) {
    Indexes indexes;
    Rows rows = db_.Query(
        "SELECT id, name, positions FROM partition_indexes WHERE table_id = ? ORDER BY name", table_id);
    while (rows.Next())
      indexes.emplace_back(rows.Number(0),
                           PartitionIndex{rows.Bytes(1), nlohmann::json::parse(rows.Bytes(2))});
    return indexes;
  }

  bool Has(std::int64_t table_id, const Partition& partition, Existing existing) {
    return db_
        .Query("SELECT 1 FROM partitions WHERE table_id = ? AND key = ? AND (? OR name = ? OR location = ?)",
               table_id, Blob{Join(partition.key)}, existing == Existing::kAddOtherFolder ? 0 : 1,
               partition.name, partition.location)
        .Next();
  }

  void Insert(std::int64_t table_id, const Partition& partition, const Indexes& indexes) {
    Rows row =
        db_.Query("INSERT INTO partitions (table_id, key, name, location) VALUES (?, ?, ?, ?) RETURNING id",
                  table_id, Blob{Join(partition.key)}, partition.name, partition.location);
    row.Next();
    const std::int64_t partition_id = row.Number(0);
    row.Next();
    for (const auto& [id, index] : indexes)
      InsertEntry(id, IndexKey(partition.key, index.positions), partition_id);
  }

  void InsertEntry(std::int64_t index_id, const std::string& key, std::int64_t partition_id) {
    db_.Run("INSERT INTO partition_index_entries VALUES (?, ?, ?)", index_id, Blob{key}, partition_id);
  }

  SqliteFile& file_;
  sqlite::Connection& db_;
};

}  // namespace

std::unique_ptr<ExternalPartitions> OpenSqlitePartitions(SqliteFile& file) {
  return std::make_unique<SqlitePartitions>(file);
}

}  // namespace tarn::catalog
