#include "engine/once_per_value.h"

#include <algorithm>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/logical_operator.hpp>

#include "engine/dictionaries.h"
#include "engine/enclosed.h"
#include "engine/plans.h"

namespace tarn::engine {
namespace {

using duckdb::DictionaryVector;
using duckdb::idx_t;
using duckdb::Vector;

class Verdicts final : public Enclosed {
 public:
  using Enclosed::Enclosed;

  /// NULL comes out as false, which is the same to a filter.
  void Test(duckdb::DataChunk& arguments, Vector& result) {
    Vector& texts = arguments.data[0];
    auto* passes = duckdb::FlatVector::GetData<bool>(result);
    if (!HasLastingDictionary(texts)) {
      std::fill_n(passes, arguments.size(), false);
      return ForEachPassing(arguments, [&](idx_t row) { passes[row] = true; });
    }
    if (DictionaryVector::DictionaryId(texts) != dictionary_) {
      dictionary_ = DictionaryVector::DictionaryId(texts);
      verdicts_.assign(DictionaryVector::DictionarySize(texts).GetIndex(), Verdict::kUnknown);
    }
    const duckdb::SelectionVector& entries = DictionaryVector::SelVector(texts);
    Learn(DictionaryVector::Child(texts), entries, arguments.size());
    for (idx_t row = 0; row < arguments.size(); ++row)
      passes[row] = verdicts_[entries.get_index(row)] == Verdict::kPasses;
  }

 private:
  enum class Verdict : std::uint8_t { kUnknown, kFails, kPasses };

  /// Selects, as a filter would. Only then does one side of an OR or an AND guard the other.
  template <typename Take>
  void ForEachPassing(duckdb::DataChunk& rows, Take take) {
    const idx_t count = executor.SelectExpression(rows, passing_);
    for (idx_t index = 0; index < count; ++index)
      take(count == rows.size() ? index : passing_.get_index(index));
  }

  void Learn(const Vector& dictionary, const duckdb::SelectionVector& entries, idx_t rows) {
    idx_t count = 0;
    for (idx_t row = 0; row < rows; ++row) {
      const idx_t entry = entries.get_index(row);
      if (verdicts_[entry] != Verdict::kUnknown) continue;
      // For now, so that it is asked about once.
      verdicts_[entry] = Verdict::kFails;
      unknown_.set_index(count++, entry);
    }
    if (count == 0) return;
    duckdb::DataChunk asked;
    asked.InitializeEmpty({dictionary.GetType()});
    asked.data[0].Slice(dictionary, unknown_, count);
    asked.data[0].Flatten(count);
    asked.SetCardinality(count);
    ForEachPassing(asked, [&](idx_t row) { verdicts_[unknown_.get_index(row)] = Verdict::kPasses; });
  }

  std::string dictionary_;
  std::vector<Verdict> verdicts_;
  duckdb::SelectionVector passing_{STANDARD_VECTOR_SIZE};
  duckdb::SelectionVector unknown_{STANDARD_VECTOR_SIZE};
};

void Run(duckdb::DataChunk& arguments, duckdb::ExpressionState& state, Vector& result) {
  duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Verdicts>().Test(arguments, result);
}

bool Gains(const duckdb::Expression& condition) {
  if (!condition.CanThrow() || !condition.IsConsistent() || condition.IsVolatile() ||
      condition.HasParameter() || condition.return_type != duckdb::LogicalType::BOOLEAN)
    return false;
  const auto inputs = InputsOf(condition);
  return inputs.size() == 1 && inputs[0]->return_type.id() == duckdb::LogicalTypeId::VARCHAR;
}

void Visit(duckdb::LogicalOperator& step) {
  for (auto& child : step.children) Visit(*child);
  if (step.type != duckdb::LogicalOperatorType::LOGICAL_FILTER) return;
  for (auto& condition : step.expressions) TestOncePerValue(condition);
}

}  // namespace

void TestOncePerValue(duckdb::unique_ptr<duckdb::Expression>& condition) {
  if (!Gains(*condition)) return;
  duckdb::ScalarFunction function("once_per_value", {}, duckdb::LogicalType::BOOLEAN, Run);
  function.init_local_state = Enclosed::Make<Verdicts>;
  function.SetFallible();
  // DuckDB selects by a comparison without branches, and by any other condition with one for each row.
  condition = duckdb::make_uniq<duckdb::BoundComparisonExpression>(
      duckdb::ExpressionType::COMPARE_EQUAL, Enclose(std::move(condition), std::move(function)),
      duckdb::make_uniq<duckdb::BoundConstantExpression>(duckdb::Value::BOOLEAN(true)));
}

void TestOncePerValue(duckdb::DatabaseInstance& database) {
  AfterOptimiser(database, [](duckdb::OptimizerExtensionInput& /*input*/,
                              duckdb::unique_ptr<duckdb::LogicalOperator>& plan) { Visit(*plan); });
}

}  // namespace tarn::engine
