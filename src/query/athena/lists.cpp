#include <algorithm>
#include <duckdb/function/create_sort_key.hpp>
#include <optional>
#include <span>
#include <unordered_set>

#include "query/athena/function_list.h"
#include "query/athena/network.h"

namespace tarn::query::athena {
namespace {

using duckdb::DataChunk;
using duckdb::ExpressionState;
using duckdb::FlatVector;
using duckdb::idx_t;
using duckdb::list_entry_t;
using duckdb::ListVector;
using duckdb::LogicalType;
using duckdb::string_t;
using duckdb::Vector;

/// Equal for equal elements of any type. Nothing for NULL.
using Key = std::optional<std::string_view>;
using Keys = std::span<const Key>;
using KeySet = std::unordered_set<Key>;

std::string_view View(const string_t& text) { return {text.GetData(), text.GetSize()}; }

Vector& FlatElements(Vector& lists) {
  Vector& elements = ListVector::GetEntry(lists);
  elements.Flatten(ListVector::GetListSize(lists));
  return elements;
}

list_entry_t ListAt(Vector& lists, idx_t row) { return FlatVector::GetData<list_entry_t>(lists)[row]; }

class KeyedLists {
 public:
  /// `values` has one for each element of `lists`.
  KeyedLists(Vector& lists, Vector& values)
      : lists_(lists), bytes_(LogicalType::BLOB, ListVector::GetListSize(lists)) {
    const idx_t count = ListVector::GetListSize(lists);
    if (count == 0) return;
    duckdb::CreateSortKeyHelpers::CreateSortKey(
        values, count, {duckdb::OrderType::ASCENDING, duckdb::OrderByNullType::NULLS_LAST}, bytes_);
    bytes_.Flatten(count);
    for (idx_t i = 0; i < count; ++i)
      keys_.push_back(FlatVector::IsNull(values, i) ? Key() : View(FlatVector::GetData<string_t>(bytes_)[i]));
  }
  explicit KeyedLists(Vector& lists) : KeyedLists(lists, FlatElements(lists)) {}

  Keys At(idx_t row) const {
    const list_entry_t list = ListAt(lists_, row);
    return list.length == 0 ? Keys() : Keys(keys_).subspan(list.offset, list.length);
  }

 private:
  Vector& lists_;
  Vector bytes_;
  std::vector<Key> keys_;
};

/// `answer` is given the rows that have no NULL argument, and returns false for a NULL result.
template <typename Answer>
void ForEachRow(DataChunk& input, Vector& result, Answer answer) {
  for (idx_t row = 0; row < input.size(); ++row) {
    const auto null = [&](const Vector& column) { return FlatVector::IsNull(column, row); };
    if (std::ranges::any_of(input.data, null) || !answer(row)) FlatVector::SetNull(result, row, true);
  }
}

using Positions = std::vector<idx_t>;

/// Each result is the elements of the first argument that `choose(row, positions)` adds.
template <typename Choose>
void Pick(DataChunk& input, Vector& result, Choose choose) {
  std::vector<duckdb::sel_t> picked;
  Positions positions;
  const idx_t start = ListVector::GetListSize(result);
  ForEachRow(input, result, [&](idx_t row) {
    positions.clear();
    if (!choose(row, positions)) return false;
    FlatVector::GetData<list_entry_t>(result)[row] = {start + picked.size(), positions.size()};
    for (const idx_t at : positions)
      picked.push_back(static_cast<duckdb::sel_t>(ListAt(input.data[0], row).offset + at));
    return true;
  });
  if (picked.empty()) return;
  ListVector::Append(result, FlatElements(input.data[0]), duckdb::SelectionVector(picked.data()),
                     picked.size());
}

/// Those for which `keep(key, others)` holds. It may change the set, which starts as the second argument's.
template <typename Keep>
void Filter(DataChunk& input, Vector& result, const KeyedLists& lists, Keep keep) {
  std::optional<KeyedLists> second;
  if (input.ColumnCount() > 1) second.emplace(input.data[1]);
  Pick(input, result, [&](idx_t row, Positions& positions) {
    KeySet others;
    if (second) others.insert(second->At(row).begin(), second->At(row).end());
    const Keys keys = lists.At(row);
    for (idx_t i = 0; i < keys.size(); ++i) {
      if (keep(keys[i], others)) positions.push_back(i);
    }
    return true;
  });
}

void Except(DataChunk& input, Vector& result) {
  Filter(input, result, KeyedLists(input.data[0]),
         [](Key key, KeySet& others) { return others.insert(key).second; });
}

void Intersect(DataChunk& input, Vector& result) {
  Filter(input, result, KeyedLists(input.data[0]),
         [](Key key, KeySet& others) { return others.erase(key) != 0; });
}

void Remove(DataChunk& input, Vector& result) {
  Filter(input, result, KeyedLists(input.data[0]),
         [](Key key, KeySet& others) { return !others.contains(key); });
}

void FirstOfEachKey(DataChunk& input, Vector& result) {
  Vector& entries = FlatElements(input.data[0]);
  if (entries.GetType().id() != duckdb::LogicalTypeId::STRUCT)
    throw duckdb::InvalidInputException("expected a map's entries");
  Vector& keys = *duckdb::StructVector::GetEntries(entries)[0];
  keys.Flatten(ListVector::GetListSize(input.data[0]));
  Filter(input, result, KeyedLists(input.data[0], keys),
         [](Key key, KeySet& seen) { return key && seen.insert(key).second; });
}

void UnlessAnyNull(DataChunk& input, Vector& result) {
  const Vector& elements = FlatElements(input.data[0]);
  Pick(input, result, [&](idx_t row, Positions& positions) {
    const list_entry_t list = ListAt(input.data[0], row);
    for (idx_t i = 0; i < list.length; ++i) {
      if (FlatVector::IsNull(elements, list.offset + i)) return false;
      positions.push_back(i);
    }
    return true;
  });
}

void Slice(DataChunk& input, Vector& result) {
  Pick(input, result, [&](idx_t row, Positions& positions) {
    const auto size = static_cast<std::int64_t>(ListAt(input.data[0], row).length);
    const auto start = FlatVector::GetData<std::int64_t>(input.data[1])[row];
    const auto length = FlatVector::GetData<std::int64_t>(input.data[2])[row];
    if (start == 0 || length < 0)
      throw duckdb::InvalidInputException("slice: arrays start at 1, and a length is 0 or more");
    const std::int64_t first = start > 0 ? start - 1 : size + start;
    for (std::int64_t i = first; first >= 0 && i < size && i - first < length; ++i) positions.push_back(i);
    return true;
  });
}

void Reverse(DataChunk& input, Vector& result) {
  Pick(input, result, [&](idx_t row, Positions& positions) {
    for (idx_t i = ListAt(input.data[0], row).length; i-- > 0;) positions.push_back(i);
    return true;
  });
}

/// DuckDB's list functions do not apply the collation that orders addresses.
void SortAddresses(DataChunk& input, Vector& result) {
  Vector& texts = FlatElements(input.data[0]);
  Pick(input, result, [&](idx_t row, Positions& positions) {
    const list_entry_t list = ListAt(input.data[0], row);
    std::vector<std::tuple<bool, std::optional<Network>, idx_t>> order;
    for (idx_t i = 0; i < list.length; ++i) {
      const bool null = FlatVector::IsNull(texts, list.offset + i);
      order.emplace_back(
          null,
          null ? std::nullopt : Network::Parse(View(FlatVector::GetData<string_t>(texts)[list.offset + i])),
          i);
    }
    std::ranges::sort(order);
    for (const auto& [null, network, position] : order) positions.push_back(position);
    return true;
  });
}

void Overlap(DataChunk& input, Vector& result) {
  const KeyedLists lefts(input.data[0]);
  const KeyedLists rights(input.data[1]);
  ForEachRow(input, result, [&](idx_t row) {
    const Keys left = lefts.At(row);
    const KeySet right(rights.At(row).begin(), rights.At(row).end());
    const bool shared = std::ranges::any_of(left, [&](Key key) { return key && right.contains(key); });
    FlatVector::GetData<bool>(result)[row] = shared;
    return shared || left.empty() || right.empty() ||
           (!right.contains(Key()) && std::ranges::count(left, Key()) == 0);
  });
}

/// Of the second argument's only element.
void Position(DataChunk& input, Vector& result) {
  const KeyedLists lists(input.data[0]);
  const KeyedLists wanted(input.data[1]);
  ForEachRow(input, result, [&](idx_t row) {
    if (wanted.At(row).empty() || !wanted.At(row)[0]) return false;
    const Keys keys = lists.At(row);
    const auto found = std::ranges::find(keys, wanted.At(row)[0]);
    FlatVector::GetData<std::int64_t>(result)[row] = found == keys.end() ? 0 : found - keys.begin() + 1;
    return true;
  });
}

/// OR, with its three values.
void AnyTrue(DataChunk& input, Vector& result) {
  Vector& flags = FlatElements(input.data[0]);
  ForEachRow(input, result, [&](idx_t row) {
    const list_entry_t list = ListAt(input.data[0], row);
    bool any = false;
    bool unknown = false;
    for (idx_t i = list.offset; i < list.offset + list.length; ++i) {
      unknown = unknown || FlatVector::IsNull(flags, i);
      any = any || (!FlatVector::IsNull(flags, i) && FlatVector::GetData<bool>(flags)[i]);
    }
    FlatVector::GetData<bool>(result)[row] = any;
    return any || !unknown;
  });
}

void Join(DataChunk& input, Vector& result) {
  Vector& texts = FlatElements(input.data[0]);
  ForEachRow(input, result, [&](idx_t row) {
    const list_entry_t list = ListAt(input.data[0], row);
    std::string joined;
    std::string_view separator;
    for (idx_t i = list.offset; i < list.offset + list.length; ++i) {
      const bool null = FlatVector::IsNull(texts, i);
      if (null && input.ColumnCount() == 2) continue;
      joined.append(separator).append(View(null ? FlatVector::GetData<string_t>(input.data[2])[row]
                                                : FlatVector::GetData<string_t>(texts)[i]));
      separator = View(FlatVector::GetData<string_t>(input.data[1])[row]);
    }
    FlatVector::GetData<string_t>(result)[row] = duckdb::StringVector::AddString(result, joined);
    return true;
  });
}

}  // namespace

void AddListFunctions(FunctionList& functions) {
  const auto add = [&](const char* name, duckdb::vector<LogicalType> parameters, const LogicalType& type,
                       void (*run)(DataChunk&, Vector&)) {
    const auto on_flat_columns = [run](DataChunk& input, ExpressionState& /*state*/, Vector& result) {
      const bool constant = input.AllConstant();
      input.Flatten();
      run(input, result);
      if (constant) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
    };
    functions.emplace_back(name, std::move(parameters), type, on_flat_columns).SetFallible();
  };
  const LogicalType list = LogicalType::LIST(LogicalType::TEMPLATE("T"));
  const LogicalType text = LogicalType::VARCHAR;
  add("_any_true", {LogicalType::LIST(LogicalType::BOOLEAN)}, LogicalType::BOOLEAN, AnyTrue);
  add("_distinct", {list}, list, Except);
  add("_except", {list, list}, list, Except);
  add("_first_of_each_key", {list}, list, FirstOfEachKey);
  add("_intersect", {list, list}, list, Intersect);
  add("_join", {LogicalType::LIST(text), text}, text, Join);
  add("_join", {LogicalType::LIST(text), text, text}, text, Join);
  add("_overlap", {list, list}, LogicalType::BOOLEAN, Overlap);
  add("_position", {list, list}, LogicalType::BIGINT, Position);
  add("_remove", {list, list}, list, Remove);
  add("_reversed", {list}, list, Reverse);
  add("_slice", {list, LogicalType::BIGINT, LogicalType::BIGINT}, list, Slice);
  for (const LogicalType& type : {LogicalType::LIST(IpAddressType()), LogicalType::LIST(IpPrefixType())})
    add("_sort_addresses", {type}, type, SortAddresses);
  add("_unless_any_null", {list}, list, UnlessAnyNull);
}

}  // namespace tarn::query::athena
