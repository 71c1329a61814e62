#include "query/search/targets.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <duckdb/parser/keyword_helper.hpp>
#include <map>

#include "base/text.h"
#include "policy/windows.h"
#include "query/access/gate.h"
#include "query/commands/context.h"
#include "query/lake_catalog.h"
#include "query/lake_schema.h"
#include "upkeep/neighbours.h"

namespace tarn::query::search {
namespace {

using catalog::TableRecord;
using iceberg::Field;
using iceberg::TypeId;

std::string Member(const std::string& parent, const Field& field) {
  return fmt::format("struct_extract({}, {})", parent, duckdb::KeywordHelper::WriteQuoted(field.name, '\''));
}

/// See Leaf::text().
std::string AsText(TypeId type, const std::string& sql) {
  if (type == TypeId::kMap) return "to_json(" + sql + ")::VARCHAR";
  if (type == TypeId::kBinary) return "decode(" + sql + ", 'replace')";
  return type == TypeId::kUuid ? sql + "::VARCHAR" : sql;
}

std::vector<Leaf> LeavesOf(const Field& field, const std::string& name, const std::string& sql, int depth) {
  const TypeId type = field.type.id;
  std::vector<Leaf> leaves;
  if (type == TypeId::kStruct) {
    for (const Field& member : field.type.fields)
      std::ranges::move(LeavesOf(member, name + "." + member.name, Member(sql, member), depth),
                        std::back_inserter(leaves));
  } else if (type == TypeId::kList) {
    const std::string item = fmt::format("tarn_item{}", depth);
    leaves = LeavesOf(field.type.fields[0], name, item, depth + 1);
    for (Leaf& leaf : leaves) {
      leaf.sql =
          leaf.sql == item ? sql : fmt::format("list_transform({}, lambda {}: {})", sql, item, leaf.sql);
      if (std::exchange(leaf.in_list, true)) leaf.sql = fmt::format("flatten({})", leaf.sql);
    }
  } else {
    leaves.push_back({field.id, name, type, AsText(type, sql)});
  }
  return leaves;
}

bool IsEverClear(const policy::Sight& sight, const Field& field) {
  return sight.whole || std::ranges::any_of(sight.windows, [&](const policy::Window& window) {
           const auto cell = window.cells.find(field.id);
           return cell != window.cells.end() && cell->second.kind == policy::Mask::Kind::kClear;
         });
}

/// A grant reaches into structs, and takes a list as a whole.
void AddVisible(const policy::Sight& sight, const Field& field, const std::string& name,
                const std::string& sql, std::vector<Leaf>& leaves) {
  if (field.type.id == TypeId::kStruct) {
    for (const Field& member : field.type.fields)
      AddVisible(sight, member, name + "." + member.name, Member(sql, member), leaves);
  } else if (IsEverClear(sight, field)) {
    for (Leaf& leaf : LeavesOf(field, name, sql, 0))
      leaves.emplace_back(std::move(leaf)).always_clear = policy::AlwaysClear(sight, field);
  }
}

/// `ts`, else the one that partitions the table, else the first time, else the first date.
const Leaf* FindTime(const Target& target) {
  const Leaf* best = nullptr;
  int best_rank = 0;
  for (const Leaf& leaf : target.leaves) {
    const bool instant = leaf.type == TypeId::kTimestampTz || leaf.type == TypeId::kTimestamp;
    if (leaf.in_list || (!instant && leaf.type != TypeId::kDate)) continue;
    const bool partitions =
        std::ranges::count(target.table->spec().fields, leaf.id, &iceberg::PartitionField::source_id) != 0;
    const int rank =
        1 + (instant ? 2 : 0) + (partitions ? 1 : 0) + (EqualsIgnoreCase(leaf.name, "ts") ? 4 : 0);
    if (rank <= best_rank) continue;
    best = &leaf;
    best_rank = rank;
  }
  return best;
}

void Classify(Target& target) {
  std::map<int, index::FieldKind> kinds;
  for (const index::IndicatorField& field : index::IndicatorFields(*target.table))
    kinds[field.field_id] = field.kind;
  for (Leaf& leaf : target.leaves) {
    if (kinds.contains(leaf.id)) leaf.kind = kinds.at(leaf.id);
    // Its names tell nothing, so any column may be the one.
    if (kinds.empty() && leaf.type == TypeId::kString) leaf.kind = index::FieldKind::kAny;
    if (leaf.type == TypeId::kUuid) leaf.kind = index::FieldKind::kId;
  }
}

void JoinAccounts(Target& target) {
  for (const Leaf& name : target.leaves) {
    if (name.kind != index::FieldKind::kUser || name.in_list || !name.name.ends_with(".name")) continue;
    const Leaf* domain = target.Find(name.name.substr(0, name.name.rfind('.')) + ".domain");
    // As an indicator field, it is among those that an alert's reader must see.
    if (domain == nullptr || !domain->kind) continue;
    Leaf& account = target.accounts.emplace_back(name);
    account.name = domain->name + "\\name";
    account.sql = fmt::format("({} || '\\' || {})", domain->sql, name.sql);
    account.kind = index::FieldKind::kId;
    account.joined = true;
  }
}

class Finder {
 public:
  explicit Finder(StatementContext& context) : context_(context), guard_(context.guard()) {}

  /// False if the caller may not know of it.
  bool Consider(const TableRecord& record) {
    if (record.kind != catalog::TableKind::kIceberg) {
      constexpr std::array kKinds = {"", "a view", "external", "federated"};
      return guard_.Lists(record) && PassOver(record, kKinds.at(static_cast<std::size_t>(record.kind)));
    }
    std::optional<policy::Sight> sight;
    try {
      sight = SightOf(record);
      if (!sight) return guard_.Lists(record) && PassOver(record, "not granted");
      return Open(record, *sight);
    } catch (const Error& error) {
      const std::string failure = DescribeFailure(record.name, !sight || !sight->whole, error);
      // Without a decision, not even its name may be told.
      found.unreadable.push_back(sight ? failure : "a table could not be read");
      const bool may_pass =
          error.code() == ErrorCode::kStorage || error.code() == ErrorCode::kPermissionDenied;
      if (sight && may_pass) found.out_of_reach.push_back(record.name);
      return true;
    }
  }

  Targets found;

 private:
  std::optional<policy::Sight> SightOf(const TableRecord& record) {
    if (guard_.is_owner()) return policy::Sight{.whole = true};
    if (!guard_.Allows(policy::Action::kSelect, {record.name.database, record.name.table}))
      return std::nullopt;
    const policy::Decision decision = guard_.Decide(record, {});
    if (!decision.allowed()) return std::nullopt;
    return decision.filtered ? decision.sight : policy::Sight{.whole = true};
  }

  bool Open(const TableRecord& record, const policy::Sight& sight) {
    const std::scoped_lock lock(Gate::Of(context_.duckdb()).mutex);
    const duckdb::CatalogEntry* entry = LakeView::Of(context_.duckdb()).FindUngoverned(record.name);
    Target target{.name = record.name,
                  .table = entry == nullptr ? nullptr : MetadataOf(*entry),
                  .filtered = !sight.whole};
    // It was dropped meanwhile.
    if (target.table == nullptr || target.table->uuid != record.uuid) return false;
    for (const Field& field : target.table->schema().fields) {
      const std::string column = duckdb::KeywordHelper::WriteQuoted(field.name, '"');
      AddVisible(sight, field, field.name, fmt::format("{}.{}", kRow, column), target.leaves);
    }
    const Leaf* time = FindTime(target);
    if (time == nullptr) return PassOver(record, "no time column");
    target.time = *time;
    Classify(target);
    JoinAccounts(target);
    guard_.activity().event().filtered |= target.filtered;
    found.tables.push_back(std::move(target));
    return true;
  }

  bool PassOver(const TableRecord& record, const char* reason) {
    found.passed_over.push_back(fmt::format("{} ({})", record.name.ToString(), reason));
    return true;
  }

  StatementContext& context_;
  policy::Guard& guard_;
};

catalog::TableName ReadPattern(const std::string& pattern) {
  const std::size_t dot = pattern.find('.');
  if (dot == std::string::npos) return {kDefaultDatabase, pattern};
  return {pattern.substr(0, dot), pattern.substr(dot + 1)};
}

bool Fits(const catalog::TableName& pattern, const catalog::TableName& name) {
  const auto fits = [](const std::string& glob, const std::string& text) {
    return EqualsIgnoreCase(glob, text) || fnmatch(glob.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
  };
  // Or every search would find itself in the audit log.
  if (EqualsIgnoreCase(name.database, "system") && !EqualsIgnoreCase(pattern.database, "system"))
    return false;
  return fits(pattern.database, name.database) && fits(pattern.table, name.table);
}

}  // namespace

const Leaf* Target::Find(std::string_view leaf) const {
  const auto found = std::ranges::find(leaves, leaf, &Leaf::name);
  return found == leaves.end() || found->in_list || found->type == TypeId::kMap ? nullptr : &*found;
}

std::string DescribeFailure(const catalog::TableName& table, bool filtered, const Error& error) {
  using enum ErrorCode;
  constexpr std::array kOwn = {kCorrupt,     kInvalidConfig, kInvalidInput,     kNotFound,
                               kQueryFailed, kStorage,       kPermissionDenied, kUnsupported};
  if (std::ranges::count(kOwn, error.code()) == 0) throw Error(error);
  return fmt::format("{} could not be read{}{}", table.ToString(), filtered ? "" : ": ",
                     filtered ? "" : error.what());
}

Targets FindTargets(StatementContext& context, const std::vector<std::string>& patterns) {
  std::vector<catalog::TableName> wanted;
  std::ranges::transform(patterns, std::back_inserter(wanted), ReadPattern);
  for (const catalog::TableName& name : wanted) {
    if (name.ToString().find('*') == std::string::npos)
      RequireTable(context, name, policy::Permission::kSelect);
  }
  std::vector<bool> used(wanted.size());
  Finder finder(context);
  for (const TableRecord& record : upkeep::AllTables(context.warehouse().catalog())) {
    const auto fits = [&](const catalog::TableName& pattern) { return Fits(pattern, record.name); };
    if (!(wanted.empty() ? fits({"*", "*"}) : std::ranges::any_of(wanted, fits)) || !finder.Consider(record))
      continue;
    for (std::size_t i = 0; i < wanted.size(); ++i) used[i] = used[i] || fits(wanted[i]);
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (!used[i]) throw Error(ErrorCode::kNotFound, "there is no table like " + wanted[i].ToString());
  }
  Targets& found = finder.found;
  if (!wanted.empty() && found.tables.empty() && found.unreadable.empty()) {
    throw Error(ErrorCode::kUnsupported, found.passed_over[0] + " cannot be searched",
                Hint{"a search reads Iceberg tables that have a time column; `tarn sql` reads any"});
  }
  return std::move(found);
}

}  // namespace tarn::query::search
