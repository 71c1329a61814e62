// The part of RecordReader that spares most events the tracing of every column back to its field, which a
// keyword would otherwise take.

#include <algorithm>

#include "detect/events/record_reader.h"

namespace tarn::detect {
namespace {

using ingest::ValueType;

/// Whether StepChain::Undo may make another value of the stored one, on some way back from this node.
bool MayBeUndone(const ValueNode& node) {
  if (!node.may_hold) return false;
  if (node.steps != nullptr) {
    const ingest::ValueSpec& steps = node.steps->steps();
    if (steps.type == ValueType::kJson || steps.type == ValueType::kEpochMs || steps.scale) return true;
  }
  return std::ranges::any_of(node.inputs, [](const ValueNode* input) { return MayBeUndone(*input); });
}

}  // namespace

void RecordReader::AddEverythingAndMore(Texts& texts) {
  if (sources_.empty()) {
    for (Holder* holder : graph_.searched()) {
      const bool as_stored = holder->kind == Holder::Kind::kColumn && holder->column.cell != kNoCell &&
                             (holder->verbatim || !MayBeUndone(*holder->value));
      sources_.push_back({holder, holder->column.cell, as_stored});
    }
  }
  tree_.AddLeaves(Unmapped(), texts);
  for (const auto& [holder, cell, as_stored] : sources_) {
    if (cell != kNoCell && stored_->Lacks(cell)) continue;
    ingest::Value value = cell == kNoCell ? ingest::Value() : stored_->Get(cell);
    if (cell != kNoCell && value.null()) continue;
    const bool json = value.kind() == ingest::Kind::kJson;
    if (as_stored) texts.push_back(TextOf(value, tree_.arena()));
    if (as_stored && !json) continue;
    Unwind(*holder);
    if (holder->held.empty()) continue;
    value = holder->held[0].value;
    if (value.kind() == ingest::Kind::kJson) {
      tree_.AddLeaves(tree_.Add(value.text()), texts);
    } else {
      AddTexts(value, texts);
    }
  }
}

}  // namespace tarn::detect
