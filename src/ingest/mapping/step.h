#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ingest/decode/batch.h"
#include "ingest/definition/source_definition.h"

namespace tarn::ingest {

/// The source fields behind a value.
struct Lineage {
  std::set<std::string> from;    ///< Those that it is made of.
  std::set<std::string> tested;  ///< Those that decide whether it is taken.

  void Add(const Lineage& other) {
    from.insert(other.from.begin(), other.from.end());
    tested.insert(other.tested.begin(), other.tested.end());
  }

  void AddTested(const Lineage& other) {
    tested.insert(other.from.begin(), other.from.end());
    tested.insert(other.tested.begin(), other.tested.end());
  }
};

/// Computes one value for each row of a batch, from steps that ran before it.
class Step {
 public:
  virtual ~Step() = default;

  virtual void Run(Batch& batch) = 0;
  /// Runs in reverse order once the columns have held what they store. A step that made pieces or a
  /// combination of fields passes the holding on to those fields.
  virtual void Settle(Batch& /*batch*/) {}

  Vector out;
  /// Empty until the value has been converted.
  std::optional<ValueType> type;
  Lineage lineage;

 protected:
  /// Points `out` at this step's own values, to be filled: one if `constant`, else one a row.
  std::span<Value> Output(const Batch& batch, bool constant) {
    const std::size_t count = constant ? 1 : batch.rows();
    if (values_.size() < count) values_.resize(count);
    out = constant ? Vector::Constant(values_.data()) : Vector::PerRow(values_.data());
    return {values_.data(), count};
  }

 private:
  std::vector<Value> values_;
};

/// Notes that a column stores `values`.
inline void HoldAll(Vector values, Batch& batch) {
  const std::size_t rows = batch.rows();
  std::uint64_t differing = 0;
  for (const Value& value : std::span(&values[0], values.constant() ? 1 : rows))
    differing |= value.tag ^ values[0].tag;
  if (static_cast<Slot>(differing >> Value::kSlotShift) == 0) {
    if (values[0].slot() != 0) batch.HoldEveryRow(values[0].slot());
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) batch.Hold(values[row].slot(), row);
}

}  // namespace tarn::ingest
