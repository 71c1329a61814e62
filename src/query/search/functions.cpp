#include "query/search/functions.h"

#include <algorithm>
#include <array>
#include <deque>
#include <duckdb/catalog/catalog.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/connection.hpp>
#include <duckdb/parser/parsed_data/create_scalar_function_info.hpp>
#include <mutex>

#include "engine/cancellation.h"
#include "engine/errors.h"
#include "ingest/crawl/text_file.h"

namespace tarn::query::search {
namespace {

using duckdb::DataChunk;
using duckdb::DictionaryVector;
using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::string_t;
using duckdb::UnifiedVectorFormat;
using duckdb::Vector;
using duckdb::VectorType;

constexpr std::size_t kTimeArgument = 0;
constexpr std::size_t kPathArgument = 1;
constexpr std::size_t kFirstField = 2;

/// A vector of any form.
template <typename T>
class Values {
 public:
  Values(Vector& vector, idx_t count) {
    vector.ToUnifiedFormat(count, format_);
    data_ = UnifiedVectorFormat::GetData<T>(format_);
  }

  /// Its place in a dictionary.
  idx_t EntryOf(idx_t row) const { return format_.sel->get_index(row); }
  /// Null for NULL.
  const T* Entry(idx_t entry) const { return format_.validity.RowIsValid(entry) ? data_ + entry : nullptr; }
  const T& Present(idx_t entry) const { return data_[entry]; }
  const T* operator[](idx_t row) const { return Entry(EntryOf(row)); }

 private:
  UnifiedVectorFormat format_;
  const T* data_ = nullptr;
};

std::string_view View(const string_t& text) { return {text.GetData(), text.GetSize()}; }

/// Matches the cells of one field, and each entry of a dictionary only once.
class FieldMatcher {
 public:
  FieldMatcher(const Scan& scan, const Leaf& leaf)
      : scan_(scan), kind_(leaf.kind.value_or(index::FieldKind::kWords)), in_list_(leaf.in_list) {}

  /// Calls `take(row, cell, found)` for each indicator in each cell.
  template <typename Take>
  void Match(Vector& vector, idx_t count, const Take& take) {
    if (vector.GetVectorType() == VectorType::CONSTANT_VECTOR && duckdb::ConstantVector::IsNull(vector))
      return;
    if (!in_list_) {
      Begin(vector, count);
      const Values<string_t> cells(vector, count);
      // In two steps, since whether a row has an indicator is a branch that no processor can predict.
      rows_.resize(count + 1);
      std::size_t hits = 0;
      for (idx_t row = 0; row < count; ++row) {
        const Span span = SpanOf(cells, cells.EntryOf(row));
        rows_[hits] = {row, span};
        hits += span.begin != span.end ? 1 : 0;
      }
      for (const auto& [row, span] : std::span(rows_).first(hits))
        Give(cells, cells.EntryOf(row), row, span, take);
      return;
    }
    const idx_t size = duckdb::ListVector::GetListSize(vector);
    if (size == 0) return;
    Vector& elements = duckdb::ListVector::GetEntry(vector);
    Begin(elements, size);
    const Values<duckdb::list_entry_t> lists(vector, count);
    const Values<string_t> cells(elements, size);
    for (idx_t row = 0; row < count; ++row) {
      const duckdb::list_entry_t* list = lists[row];
      for (idx_t i = 0; list != nullptr && i < list->length; ++i) {
        const idx_t entry = cells.EntryOf(list->offset + i);
        Give(cells, entry, row, SpanOf(cells, entry), take);
      }
    }
  }

 private:
  /// Within `found_`.
  struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };
  static constexpr Span kUnseen = {1, 0};

  /// A file's dictionary keeps its id from one chunk to the next.
  void Begin(Vector& vector, idx_t count) {
    idx_t entries = vector.GetVectorType() == VectorType::CONSTANT_VECTOR ? 1 : 0;
    std::string_view id;
    if (vector.GetVectorType() == VectorType::DICTIONARY_VECTOR &&
        DictionaryVector::Child(vector).GetVectorType() == VectorType::FLAT_VECTOR &&
        DictionaryVector::DictionarySize(vector).IsValid()) {
      id = DictionaryVector::DictionaryId(vector);
      entries = DictionaryVector::DictionarySize(vector).GetIndex();
      if (!id.empty() && id == dictionary_) return;
    }
    dictionary_ = id;
    found_.clear();
    by_entry_.assign(id.empty() && entries > count ? 0 : entries, kUnseen);
  }

  Span SpanOf(const Values<string_t>& cells, idx_t entry) {
    const Span span = entry < by_entry_.size() ? by_entry_[entry] : kUnseen;
    return span.begin > span.end ? MatchAnew(cells.Entry(entry), entry) : span;
  }

  template <typename Take>
  void Give(const Values<string_t>& cells, idx_t entry, idx_t row, Span span, const Take& take) {
    for (std::uint32_t at = span.begin; at < span.end; ++at) take(row, cells.Present(entry), found_[at]);
  }

  [[gnu::noinline]] Span MatchAnew(const string_t* cell, idx_t entry) {
    const auto begin = static_cast<std::uint32_t>(found_.size());
    if (cell != nullptr) scan_.matcher.Match(View(*cell), kind_, scan_.deep, found_);
    if (found_.size() > begin + 1) {
      // A text may have one value a million times.
      const auto identity = [](const Found& each) { return std::pair(each.indicator, each.host_only); };
      std::ranges::stable_sort(found_.begin() + begin, found_.end(), {}, identity);
      found_.erase(std::ranges::unique(found_.begin() + begin, found_.end(), {}, identity).begin(),
                   found_.end());
    }
    const Span span{begin, static_cast<std::uint32_t>(found_.size())};
    if (entry < by_entry_.size()) by_entry_[entry] = span;
    return span;
  }

  const Scan& scan_;
  index::FieldKind kind_;
  bool in_list_;
  std::string dictionary_;
  std::vector<Span> by_entry_;
  std::vector<Found> found_;
  std::vector<std::pair<idx_t, Span>> rows_;
};

/// One thread's counts, in which an event counts once for an indicator, however many fields have that.
class Counts {
 public:
  /// Calls `match(add)`, which calls `add(row, indicator)` for one chunk of events.
  template <typename Match>
  void AddChunk(const Values<Micros>& times, idx_t count, std::size_t indicators, const Match& match) {
    places_.resize(indicators);
    by_row_.assign(count, {kNone, kNone});
    match([&](idx_t row, std::uint32_t indicator) {
      auto& [first, second] = by_row_[row];
      if (first == indicator || second == indicator) return;
      if (second != kNone) return others_.push_back({row, indicator});
      second = std::exchange(first, indicator);
      Add(indicator, times[row]);
    });
    if (!others_.empty()) AddOthers(times);
  }

  void AddTo(std::unordered_map<std::uint32_t, Tally>& tallies) const {
    for (std::uint32_t indicator = 0; indicator < places_.size(); ++indicator) {
      if (places_[indicator] != 0) tallies[indicator].Add(tallies_[places_[indicator]]);
    }
  }

 private:
  static constexpr std::uint32_t kNone = std::numeric_limits<std::uint32_t>::max();

  [[gnu::noinline]] void AddOthers(const Values<Micros>& times) {
    std::ranges::sort(others_);
    others_.erase(std::ranges::unique(others_).begin(), others_.end());
    for (const auto& [row, indicator] : others_) Add(indicator, times[row]);
    others_.clear();
  }

  void Add(std::uint32_t indicator, const Micros* time) {
    if (places_[indicator] == 0) {
      places_[indicator] = static_cast<std::uint32_t>(tallies_.size());
      tallies_.emplace_back();
    }
    tallies_[places_[indicator]].Add(time == nullptr ? Tally{.count = 1} : Tally{1, *time, *time});
  }

  /// By indicator, in `tallies_`, whose first stands for none.
  std::vector<std::uint32_t> places_;
  std::vector<Tally> tallies_ = {Tally()};
  /// A row's first two indicators, which are nearly always all. `others_` has the rest, with their rows.
  std::vector<std::array<std::uint32_t, 2>> by_row_;
  std::vector<std::array<std::uint64_t, 2>> others_;
};

struct Lent final : duckdb::ClientContextState {
  static constexpr const char* kKey = "tarn_search";
  explicit Lent(const Scan& lent) : scan(lent) {}

  const Scan& scan;
  std::mutex mutex;
  std::deque<Counts> counts;
};

duckdb::shared_ptr<Lent> LentTo(duckdb::ClientContext& context) {
  auto lent = context.registered_state->Get<Lent>(Lent::kKey);
  if (!lent)
    engine::ThrowThroughDuckDb(Error(ErrorCode::kPermissionDenied, "only `tarn search` may call it"));
  return lent;
}

/// One thread's work for one call of a function.
class ChunkMatcher final : public duckdb::FunctionLocalState {
 public:
  explicit ChunkMatcher(duckdb::shared_ptr<Lent> lent) : lent_(std::move(lent)), scan_(lent_->scan) {
    fields_.reserve(scan_.fields.size());
    for (const Leaf* leaf : scan_.fields) fields_.emplace_back(scan_, *leaf);
    const std::scoped_lock lock(lent_->mutex);
    counts_ = &lent_->counts.emplace_back();
  }

  static ChunkMatcher& Of(duckdb::ExpressionState& state) {
    return duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<ChunkMatcher>();
  }

  /// Calls `visit(row, field, cell, found)`, field by field.
  template <typename Visit>
  void Match(DataChunk& arguments, const Visit& visit) {
    const Values<string_t> paths(arguments.data[kPathArgument], arguments.size());
    for (std::uint32_t field = 0; field < fields_.size(); ++field) {
      fields_[field].Match(arguments.data[kFirstField + field], arguments.size(),
                           [&](idx_t row, const string_t& cell, const Found& found) {
                             if (!found.host_only || MayBeTheUrl(found, paths[row]))
                               visit(row, field, cell, found);
                           });
    }
  }

  /// Flattened, since its loops may run for every row of a table.
  [[gnu::flatten]] void Count(DataChunk& arguments) {
    const Values<Micros> times(arguments.data[kTimeArgument], arguments.size());
    counts_->AddChunk(times, arguments.size(), scan_.matcher.indicators().size(), [&](const auto& add) {
      Match(arguments, [&](idx_t row, std::uint32_t /*field*/, const string_t& /*cell*/, const Found& found) {
        add(row, found.indicator);
      });
    });
  }

 private:
  bool MayBeTheUrl(const Found& found, const string_t* path) const {
    return path == nullptr ? !scan_.whole_urls
                           : PathAgrees(scan_.matcher.indicators()[found.indicator], View(*path));
  }

  duckdb::shared_ptr<Lent> lent_;
  const Scan& scan_;
  std::vector<FieldMatcher> fields_;
  Counts* counts_ = nullptr;
};

void Matches(DataChunk& arguments, duckdb::ExpressionState& state, Vector& result) {
  bool* matches = duckdb::FlatVector::GetData<bool>(result);
  std::fill_n(matches, arguments.size(), false);
  ChunkMatcher::Of(state).Match(arguments, [&](idx_t row, auto&&... /*where*/) { matches[row] = true; });
}

void Hits(DataChunk& arguments, duckdb::ExpressionState& state, Vector& result) {
  std::vector<std::vector<Hit>> hits(arguments.size());
  std::string spare;
  ChunkMatcher::Of(state).Match(
      arguments, [&](idx_t row, std::uint32_t field, const string_t& cell, const Found& found) {
        // An escape may stand for any byte.
        hits[row].push_back(
            {found.indicator, field, std::string(ingest::AsUtf8(Excerpt(View(cell), found), spare))});
      });
  for (idx_t row = 0; row < hits.size(); ++row) {
    std::ranges::sort(hits[row]);
    hits[row].erase(std::ranges::unique(hits[row]).begin(), hits[row].end());
    duckdb::FlatVector::GetData<string_t>(result)[row] =
        duckdb::StringVector::AddString(result, WriteHits(hits[row]));
  }
}

void Count(DataChunk& arguments, duckdb::ExpressionState& state, Vector& result) {
  ChunkMatcher::Of(state).Count(arguments);
  result.Reference(duckdb::Value::BOOLEAN(true));
}

void AddFunction(duckdb::Connection& setup, const char* name, const LogicalType& gives,
                 duckdb::scalar_function_t run) {
  duckdb::ScalarFunction function(name, {LogicalType::BIGINT, LogicalType::VARCHAR}, gives, std::move(run));
  function.varargs = LogicalType::ANY;
  function.bind = [](duckdb::ClientContext& context, duckdb::ScalarFunction& /*function*/,
                     duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& /*arguments*/) {
    LentTo(context);
    return duckdb::unique_ptr<duckdb::FunctionData>();
  };
  function.SetInitStateCallback(
      [](duckdb::ExpressionState& state, const duckdb::BoundFunctionExpression& /*call*/,
         duckdb::FunctionData* /*data*/) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
        return duckdb::make_uniq<ChunkMatcher>(LentTo(state.GetContext()));
      });
  // So that it runs once for each row that the query keeps, and never inside the scan.
  function.SetStability(duckdb::FunctionStability::VOLATILE);
  function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  duckdb::CreateScalarFunctionInfo info(std::move(function));
  info.schema = DEFAULT_SCHEMA;
  duckdb::DatabaseInstance& database = *setup.context->db;
  duckdb::Catalog::GetSystemCatalog(database).CreateFunction(
      duckdb::CatalogTransaction::GetSystemTransaction(database), info);
}

}  // namespace

void AddSearchFunctions(duckdb::Connection& setup) {
  AddFunction(setup, kMatchesFunction, LogicalType::BOOLEAN, Matches);
  AddFunction(setup, kHitsFunction, LogicalType::VARCHAR, Hits);
  AddFunction(setup, kCountFunction, LogicalType::BOOLEAN, Count);
}

Lending::Lending(duckdb::ClientContext& context, const Scan& scan) : context_(context) {
  context.registered_state->Insert(Lent::kKey, duckdb::make_shared_ptr<Lent>(scan));
}

// NOLINTNEXTLINE(bugprone-exception-escape): only for a null pointer, which the constructor has ruled out.
Lending::~Lending() {
  engine::EndQuery(context_);
  context_.registered_state->Remove(Lent::kKey);
}

std::unordered_map<std::uint32_t, Tally> Lending::Tallies() const {
  std::unordered_map<std::uint32_t, Tally> tallies;
  for (const Counts& counts : LentTo(context_)->counts) counts.AddTo(tallies);
  return tallies;
}

}  // namespace tarn::query::search
