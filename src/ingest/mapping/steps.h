#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "ingest/mapping/step.h"
#include "ingest/mapping/text_steps.h"

namespace tarn::ingest {

// The steps that make single values. Inputs must outlive the step, and constant texts must be padded.

using StepPtr = std::unique_ptr<Step>;
using Steps = std::vector<const Step*>;

StepPtr MakeField(Slot slot);
StepPtr MakeConstant(Value value);
StepPtr MakeFirst(Steps choices);
/// `own` is a derived slot.
StepPtr MakeJoin(Steps parts, std::string joint, Slot own);
StepPtr MakeSum(Steps terms, std::vector<std::int64_t> factors);

StepPtr MakeAbsent(const Step& in, const std::vector<std::string>& patterns);
/// `change` gets the text of each value that has one.
StepPtr MakeTextChange(const Step& in, std::function<Value(Value, Arena&)> change);
StepPtr MakeConversion(const Step& in, ValueType type);
/// `results` has a value for no match, then one for each pattern.
StepPtr MakeLookup(const Step& in, const std::vector<std::string>& patterns, std::vector<Value> results);

/// Cuts its input once for all pieces, which take the derived slots from `first_slot` on.
StepPtr MakeCut(const Step& in, const Cutter& cutter, Slot first_slot);
StepPtr MakePiece(const Step& cut, std::size_t piece);

/// `in` where `test` is not NULL, or where it is if `inverse`.
StepPtr MakeGuard(const Step& in, const Step& test, bool inverse);

}  // namespace tarn::ingest
