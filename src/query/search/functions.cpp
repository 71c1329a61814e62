#include "query/search/functions.h"

#include <algorithm>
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
  const T* operator[](idx_t row) const { return Entry(EntryOf(row)); }

 private:
  UnifiedVectorFormat format_;
  const T* data_ = nullptr;
};

std::string_view View(const string_t& text) { return {text.GetData(), text.GetSize()}; }

/// Matches the cells of one field, and each entry of a dictionary only once.
class FieldMatcher {
 public:
  struct Span {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  FieldMatcher(const Scan& scan, const Leaf& leaf)
      : scan_(scan), kind_(leaf.kind.value_or(index::FieldKind::kWords)), in_list_(leaf.in_list) {}

  /// Calls `take(row, cell, span)` for each cell that has an indicator.
  template <typename Take>
  void Match(Vector& vector, idx_t count, const Take& take) {
    if (!in_list_) {
      if (vector.GetVectorType() == VectorType::CONSTANT_VECTOR && duckdb::ConstantVector::IsNull(vector))
        return;
      Begin(vector, count);
      const Values<string_t> cells(vector, count);
      for (idx_t row = 0; row < count; ++row) MatchEntry(cells, cells.EntryOf(row), row, take);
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
      for (idx_t i = 0; list != nullptr && i < list->length; ++i)
        MatchEntry(cells, cells.EntryOf(list->offset + i), row, take);
    }
  }

  std::span<const Found> found(Span span) const {
    return std::span(found_).subspan(span.begin, span.end - span.begin);
  }

 private:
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

  template <typename Take>
  void MatchEntry(const Values<string_t>& cells, idx_t entry, idx_t row, const Take& take) {
    Span span = entry < by_entry_.size() ? by_entry_[entry] : kUnseen;
    if (span.begin == span.end) return;
    const string_t* cell = cells.Entry(entry);
    if (cell == nullptr) return;
    if (span.begin > span.end) span = MatchAnew(View(*cell), entry);
    if (span.begin != span.end) take(row, cell, span);
  }

  Span MatchAnew(std::string_view cell, idx_t entry) {
    const auto begin = static_cast<std::uint32_t>(found_.size());
    scan_.matcher.Match(cell, kind_, scan_.deep, found_);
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
};

/// One thread's counts.
class Counts {
 public:
  void Add(std::uint32_t indicator, std::uint64_t event, const Micros* time) {
    if (indicator >= places_.size()) places_.resize(indicator + 1);
    if (places_[indicator] == 0) {
      counted_.push_back({.indicator = indicator});
      places_[indicator] = static_cast<std::uint32_t>(counted_.size());
    }
    Counted& counted = counted_[places_[indicator] - 1];
    if (std::exchange(counted.last_event, event) == event) return;
    counted.tally.Add(time == nullptr ? Tally{.count = 1} : Tally{1, *time, *time});
  }

  void AddTo(std::unordered_map<std::uint32_t, Tally>& tallies) const {
    for (const Counted& counted : counted_) tallies[counted.indicator].Add(counted.tally);
  }

 private:
  struct Counted {
    std::uint32_t indicator = 0;
    std::uint64_t last_event = 0;
    Tally tally;
  };

  /// By indicator, from 1.
  std::vector<std::uint32_t> places_;
  std::vector<Counted> counted_;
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

  /// Calls `visit(row, field, cell, found)` row by row.
  template <typename Visit>
  void Match(DataChunk& arguments, const Visit& visit) {
    const idx_t count = arguments.size();
    cells_.clear();
    last_.assign(count, 0);
    for (std::uint32_t field = 0; field < fields_.size(); ++field) {
      fields_[field].Match(arguments.data[kFirstField + field], count,
                           [&](idx_t row, const string_t* text, FieldMatcher::Span span) {
                             cells_.push_back({*text, span, field, last_[row]});
                             last_[row] = static_cast<std::uint32_t>(cells_.size());
                           });
    }
    if (cells_.empty()) return;
    const Values<string_t> paths(arguments.data[kPathArgument], count);
    for (idx_t row = 0; row < count; ++row) {
      for (std::uint32_t place = last_[row]; place != 0; place = cells_[place - 1].before) {
        const Cell& cell = cells_[place - 1];
        for (const Found& found : fields_[cell.field].found(cell.span)) {
          if (!found.host_only || MayBeTheUrl(found, paths[row])) visit(row, cell.field, cell.text, found);
        }
      }
    }
  }

  void Count(DataChunk& arguments) {
    const Values<Micros> times(arguments.data[kTimeArgument], arguments.size());
    Match(arguments, [&](idx_t row, std::uint32_t /*field*/, const string_t& /*cell*/, const Found& found) {
      counts_->Add(found.indicator, events_ + row + 1, times[row]);
    });
    events_ += arguments.size();
  }

 private:
  struct Cell {
    string_t text;
    FieldMatcher::Span span;
    std::uint32_t field = 0;
    /// The row's cell before this one, from 1.
    std::uint32_t before = 0;
  };

  bool MayBeTheUrl(const Found& found, const string_t* path) const {
    return path == nullptr ? !scan_.whole_urls
                           : PathAgrees(scan_.matcher.indicators()[found.indicator], View(*path));
  }

  duckdb::shared_ptr<Lent> lent_;
  const Scan& scan_;
  std::vector<FieldMatcher> fields_;
  std::vector<Cell> cells_;
  /// By row, its last cell that has an indicator, from 1.
  std::vector<std::uint32_t> last_;
  Counts* counts_ = nullptr;
  std::uint64_t events_ = 0;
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
