#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "iceberg/table_metadata.h"
#include "index/fields.h"

namespace tarn::query {
class StatementContext;
}

namespace tarn::query::search {

/// What a search's SQL calls the table.
inline constexpr const char* kRow = "tarn_row";

/// A field whose true value the caller sees, at least in some rows. A map is one leaf, of JSON text.
struct Leaf {
  int id = 0;
  std::string name;  ///< With dots.
  iceberg::TypeId type = iceberg::TypeId::kString;
  /// An expression over kRow. Under lists, it gives one list of all the values.
  std::string sql;
  bool in_list = false;
  /// In every row that the caller sees. Nothing may be pruned by any other.
  bool always_clear = false;
  /// Set if it holds indicators, or has a word index.
  std::optional<index::FieldKind> kind;
  /// One of Target::accounts.
  bool joined = false;

  /// Whether `sql` gives text.
  bool text() const {
    using enum iceberg::TypeId;
    return type == kString || type == kMap || type == kUuid || type == kBinary;
  }
};

/// A table that the caller can search. Valid until the statement ends or is refreshed.
struct Target {
  catalog::TableName name;
  const iceberg::TableMetadata* table = nullptr;
  bool filtered = false;
  Leaf time;
  std::vector<Leaf> leaves;
  /// `DOMAIN\name` of each user whose parts are two leaves. Its id is the name's.
  std::vector<Leaf> accounts;

  /// One that is in no list and no map, or null.
  const Leaf* Find(std::string_view leaf) const;
};

struct Targets {
  /// By name.
  std::vector<Target> tables;
  /// Each is a table that the caller may know of, with why it is not searched.
  std::vector<std::string> passed_over;
  /// The same for those that should have been.
  std::vector<std::string> unreadable;
  /// Those of them whose storage failed or refused, which the next try may read.
  std::vector<catalog::TableName> out_of_reach;
};

/// See SearchRequest::tables. Throws if one of those names nothing that can be searched.
Targets FindTargets(StatementContext& context, const std::vector<std::string>& patterns);

/// Rethrows an error that is not one table's own. Else gives the words for Targets::unreadable, which tell a
/// filtered caller nothing of the cause.
std::string DescribeFailure(const catalog::TableName& table, bool filtered, const Error& error);

}  // namespace tarn::query::search
