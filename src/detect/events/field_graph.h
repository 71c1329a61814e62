#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "detect/events/sigma_section.h"
#include "detect/events/step_chain.h"
#include "detect/events/table_columns.h"
#include "ingest/decode/pattern_table.h"

// A source's mapping in a form that can be walked backwards, from a stored row to the record's fields.
//
// Ingest leaves a field out of `unmapped` only if a column holds all of it. So a field that is not there is
// either absent, or the value that went into one of a few columns.
namespace tarn::detect {

struct Origin;
struct ValueNode;

/// What a row's reader has worked out, good for the row of this number.
struct Memo {
  std::uint64_t row = 0;
  ingest::Value value;
};

struct PatternTest {
  ValueNode* of = nullptr;
  /// Null for `*`.
  std::shared_ptr<const ingest::PatternTable> patterns;
};

/// A value of the definition, or one stage of it.
struct ValueNode {
  enum class Kind : std::uint8_t {
    kField,
    kColumn,
    kConstant,
    kUnknown,  ///< SQL, or a column that cannot be read.
    kFirst,
    kJoin,
    kSum,
    kText,  ///< The conversion to a string, which most values have for their only step.
    kSteps,
    kPiece,
    kGuard,
  };

  Kind kind = Kind::kUnknown;
  std::vector<ValueNode*> inputs;
  Origin* origin = nullptr;  ///< Of kField, kJoin and kPiece.
  CellId cell = kNoCell;
  /// The constant, the joint, or the column's path.
  std::string text;
  std::vector<std::int64_t> factors;
  std::unique_ptr<StepChain> steps;
  bool may_hold = true;
  std::vector<PatternTest> when;
  std::vector<PatternTest> unless;
  Memo memo;
  /// For patterns, which a number would be spelt for again and again.
  Memo as_text;
};

/// Where the row has the result of a value that may have held fields.
struct Holder {
  enum class Kind : std::uint8_t {
    kColumn,
    kValues,   ///< A list made from an array of single values.
    kObjects,  ///< A list made from an array of objects.
    kSplit,
    kItem,  ///< A member of one of a list's `items`.
    kCut,   ///< The pieces of `part`, put together again.
    kJoined,
  };

  struct Member {
    std::string text;  ///< The name of its field, or its constant.
    CellId cell = kNoCell;
  };

  struct Held {
    Origin* origin;
    ingest::Value value;
  };

  Kind kind = Kind::kColumn;
  ValueNode* value = nullptr;
  TableColumns::Found column;
  std::vector<Member> members;
  /// Of kItem, the constants of each item of its list.
  std::vector<std::vector<Member>> marks;
  /// The separator, or the kind of cut.
  std::string text;
  std::vector<Origin*> pieces;  ///< Of a cut, by their order. Null for one that nothing takes.
  ValueNode* join = nullptr;
  std::size_t place = 0;  ///< Among the join's parts, or the items.

  /// Lower for one that keeps a field's own spelling more surely.
  int rank = 0;
  /// Whatever it has is the text of a field, or a stretch of one.
  bool verbatim = false;
  /// It has no condition and no other choice.
  bool certain = true;

  std::uint64_t row = 0;
  bool open = false;
  std::vector<Held> held;
};

/// What can be held: a field of the record, or a piece or a join on the way from one to a column.
struct Origin {
  std::string name;  ///< Empty unless it is a field.
  /// The definition reads it.
  bool named = false;
  /// It also reads a field whose name differs only in letter case.
  bool has_twin = false;
  /// An object or array may be held whole.
  bool holds_json = false;
  std::vector<Holder*> holders;
  /// If not null, the field is in `unmapped`, in this one, or absent.
  Holder* certain = nullptr;
  std::vector<Origin*> around;
  std::vector<Origin*> inside;
  /// From `found_in`. If any is not NULL, the field is expected.
  std::vector<ValueNode*> expected;
  /// What a row does not tell it from.
  std::set<std::string> doubles;
  /// The texts that `absent` makes NULL.
  std::set<std::string> markers;

  Memo left;
  /// `unmapped` has it, even if as null or in several elements of an array.
  bool is_left = false;
  Memo memo;
  std::uint64_t listed = 0;
};

class FieldGraph {
 public:
  /// `former` has, by a column's path, the fields that it was once made from. All must outlive the graph.
  FieldGraph(const ingest::SourceDefinition& source, const SigmaSection& section, TableColumns& columns,
             const std::map<std::string, std::set<std::string>>& former);
  FieldGraph(const FieldGraph&) = delete;
  FieldGraph& operator=(const FieldGraph&) = delete;

  /// Whether the definition reads the field, in any spelling.
  bool Names(const std::string& field) const;
  /// Any field of the record, as a rule names it.
  Origin& Field(const std::string& name);
  /// A value of the section `sigma`, in which `$NAME` may also be one of `beside`. Throws kInvalidConfig.
  ValueNode& ValueOf(const ingest::ValueSpec& value, FieldMeanings beside = {});

  const TableColumns::Found& unmapped() const { return unmapped_; }
  /// Those in which keywords are looked for, the best first.
  const std::vector<Holder*>& searched() const { return ranked_; }
  /// Those of `found_in`, which is passed over there.
  const std::vector<std::string>& mistakes() const { return mistakes_; }

 private:
  using Type = std::optional<ingest::ValueType>;

  void AddColumn(const ingest::NamedValue& column);
  void AddEach(const std::string& path, const ingest::ValueSpec& each);
  void AddItems(const std::string& path, const ingest::ValueSpec& list);
  void AddFormer(const std::string& path, const std::string& field);
  void AddExpectations(const SigmaSection& section);
  void Hold(Holder holder);
  void Register(ValueNode& node, Holder& holder, bool json);
  bool IsVerbatim(const ValueNode& node);
  void Finish();
  void Link(Origin& origin);

  ValueNode& Build(const ingest::ValueSpec& spec, Type inherited);
  ValueNode& Start(const ingest::ValueSpec& spec, Type type);
  ValueNode& Named(const std::string& name, int line);
  ValueNode& Stepped(ValueNode& in, ingest::ValueSpec steps);
  ValueNode& Piece(ValueNode& in, const ingest::ValueSpec& spec);
  ValueNode& Guarded(ValueNode& in, const ingest::ValueSpec& spec);
  ValueNode& Add(ValueNode node) { return nodes_.emplace_back(std::move(node)); }

  const ingest::SourceDefinition& source_;
  const SigmaSection& section_;
  TableColumns& columns_;
  TableColumns::Found unmapped_;
  /// Once it is, the values that are built are the section's, and hold nothing.
  bool finished_ = false;
  /// Without those that are being built, so that none leads back to itself.
  FieldMeanings beside_;

  std::deque<ValueNode> nodes_;
  std::deque<Holder> holders_;
  std::deque<Origin> origins_;
  std::vector<Holder*> ranked_;
  std::map<std::string, ValueNode*> named_;
  std::map<std::string, Origin*> fields_;
  std::map<std::pair<const ValueNode*, std::string>, Holder*> cuts_;
  std::vector<std::string> mistakes_;
};

}  // namespace tarn::detect
