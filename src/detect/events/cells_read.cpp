#include "detect/events/cells_read.h"

namespace tarn::detect {

void CellsRead::Add(const Origin& field) {
  AddOrigin(field);
  for (const Origin* member : field.inside) AddOrigin(*member);
}

void CellsRead::Add(const ValueNode& value) {
  if (!IsNew(&value)) return;
  Add(value.cell);
  if (value.kind == ValueNode::Kind::kField) AddOrigin(*value.origin);
  AddTests(value);
  for (const ValueNode* input : value.inputs) Add(*input);
}

void CellsRead::AddSearched() {
  Add(graph_.unmapped().cell);
  for (const Holder* holder : graph_.searched())
    holder->verbatim ? Add(holder->column.cell) : AddHolder(*holder);
}

void CellsRead::AddOrigin(const Origin& origin) {
  if (!IsNew(&origin)) return;
  Add(graph_.unmapped().cell);
  for (const Origin* outer : origin.around) AddOrigin(*outer);
  for (const Holder* holder : origin.holders) AddHolder(*holder);
}

void CellsRead::AddHolder(const Holder& holder) {
  if (!IsNew(&holder)) return;
  Add(holder.column.cell);
  for (const Holder::Member& member : holder.members) Add(member.cell);
  for (const std::vector<Holder::Member>& item : holder.marks) {
    for (const Holder::Member& mark : item) Add(mark.cell);
  }
  for (const Origin* piece : holder.pieces) {
    if (piece != nullptr) AddOrigin(*piece);
  }
  if (holder.join != nullptr) {
    AddOrigin(*holder.join->origin);
    for (const ValueNode* part : holder.join->inputs) AddTraced(*part, false);
  }
  AddTraced(*holder.value, true);
}

/// Follows RecordReader::Trace().
void CellsRead::AddTraced(const ValueNode& node, bool sure) {
  using Kind = ValueNode::Kind;
  if (!IsNew(&node, sure ? Way::kSurely : Way::kPerhaps)) return;
  if (!node.may_hold || node.kind == Kind::kJoin || node.kind == Kind::kColumn) return Add(node);
  if (node.kind == Kind::kField) {
    Add(graph_.unmapped().cell);
    for (const Origin* outer : node.origin->around) AddOrigin(*outer);
    if (!sure || node.origin->certain != nullptr) AddOrigin(*node.origin);
    for (const ValueNode* expected : node.origin->expected) {
      if (!sure) Add(*expected);
    }
  }
  if (!sure) AddTests(node);
  const bool only_way = sure && node.inputs.size() == 1 && node.kind != Kind::kPiece &&
                        (node.steps == nullptr || !node.steps->steps().fallback);
  for (const ValueNode* input : node.inputs) AddTraced(*input, only_way);
}

void CellsRead::AddTests(const ValueNode& guard) {
  for (const auto* tests : {&guard.when, &guard.unless}) {
    for (const PatternTest& test : *tests) Add(*test.of);
  }
}

}  // namespace tarn::detect
