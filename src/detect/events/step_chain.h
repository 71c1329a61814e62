#pragma once

#include <memory>

#include "ingest/decode/arena.h"
#include "ingest/decode/value.h"
#include "ingest/definition/source_definition.h"

namespace tarn::detect {

/// The slot of a value that has all of the field that it was made from.
inline constexpr ingest::Slot kWhole = 1;

ingest::Value WithSlot(ingest::Value value, ingest::Slot slot);
/// Also of an object or array.
std::string_view TextOf(ingest::Value value, ingest::Arena& arena);

/// A value's steps, from `parse` to `type`, run by ingest's own code on one value at a time.
class StepChain {
 public:
  /// `source` names the line of a mistake, and must outlive it.
  StepChain(ingest::ValueSpec steps, const ingest::SourceDefinition& source);
  ~StepChain();
  StepChain(const StepChain&) = delete;
  StepChain& operator=(const StepChain&) = delete;

  const ingest::ValueSpec& steps() const { return steps_; }
  /// Whether a column can hold a field in full through these steps.
  static bool MayHold(const ingest::ValueSpec& steps);
  bool SeldomHolds() const { return steps_.match || steps_.at; }

  /// Throws kInvalidConfig. Apply() does it when it must.
  void Compile();
  /// Its slot is kWhole or 0, in and out.
  ingest::Value Apply(ingest::Value value, ingest::Arena& arena);
  /// What was put in, if this came out and nothing was lost.
  ingest::Value Undo(ingest::Value stored, ingest::Arena& arena) const;

 private:
  struct Compiled;

  ingest::ValueSpec steps_;
  const ingest::SourceDefinition& source_;
  std::unique_ptr<Compiled> compiled_;
};

}  // namespace tarn::detect
