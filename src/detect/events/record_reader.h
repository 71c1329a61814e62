#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "detect/events/field_graph.h"
#include "detect/events/json_tree.h"

namespace tarn::detect {

class StoredRow {
 public:
  virtual ~StoredRow() = default;
  /// Its text need not be padded, and lasts as long as the row.
  virtual ingest::Value Get(CellId cell) const = 0;

  /// Quick, for the many columns that an event leaves empty. It may miss a NULL.
  bool Lacks(CellId cell) const {
    const std::uint64_t* bits = present_[static_cast<std::size_t>(cell)];
    return bits != nullptr && ((bits[row_ / 64] >> (row_ % 64)) & 1) == 0;
  }

 protected:
  /// By cell, null or a bit for each row that is not NULL.
  std::vector<const std::uint64_t*> present_;
  std::size_t row_ = 0;
};

/// Finds in a stored row what its record had. It works out only what is asked for, and each thing once a row.
/// What it gives lasts until the next row.
class RecordReader {
 public:
  using Texts = std::vector<std::string_view>;

  /// It keeps its notes in the graph, which can have no other reader.
  explicit RecordReader(FieldGraph& graph) : graph_(graph) {}

  void Begin(const StoredRow& row);

  // Each adds the texts of a value, and says whether it exists.
  bool AddField(Origin& field, Texts& texts);
  bool AddValue(ValueNode& value, Texts& texts);
  /// `path` leads on into the column's JSON, unless it is empty.
  bool AddColumn(CellId cell, std::string_view path, Texts& texts);
  /// Every single value of the record.
  void AddEverything(Texts& texts);
  /// Those and some that the mapping made up, much faster.
  void AddEverythingAndMore(Texts& texts);

  /// The keys in `unmapped` of the one text, number or boolean that is the field there. Else none.
  std::vector<std::string_view> KeysOf(const Origin& field);

 private:
  /// Nothing where the row does not tell.
  using Known = std::optional<ingest::Value>;
  enum class Verdict : std::uint8_t { kNo, kYes, kMaybe };

  struct Candidate {
    Origin* origin;
    ingest::Value value;
    /// Its own condition holds, so the later choices are for other events.
    bool last = false;
    /// Only if it is no array, or if a pattern matches all of it.
    bool unlikely = false;
  };

  struct TextSource {
    Holder* holder;
    CellId cell;
    /// If it holds a field, that is the cell's own text.
    bool as_stored;
  };

  ingest::Value Stored(CellId cell);
  JsonTree::NodeId Unmapped();
  bool AddTexts(ingest::Value value, Texts& texts);
  ingest::Value Left(Origin& field);
  /// Each leaves the field's nodes in `found_`, and gives the value if there is just one.
  ingest::Value FindIn(JsonTree::NodeId root, std::string_view path, const Origin& field);
  ingest::Value FindAround(Origin& field);
  ingest::Value Assembled(Origin& field, ingest::Value rest);

  // Forwards, as ingest went.
  Known Evaluate(ValueNode& node);
  Known Compute(ValueNode& node);
  Known Combine(ValueNode& node);
  Verdict Passes(const ValueNode& guard);
  Verdict Matches(const std::vector<PatternTest>& tests);
  Known ValueOf(Origin& origin);

  // Backwards.
  Known Held(Origin& origin);
  Known HeldBy(Holder& holder, const Origin& origin);
  Known Settled(Origin& origin, const Holder& asking, bool sure);
  bool Unwind(Holder& holder);
  ingest::Value Trace(ValueNode& node, ingest::Value stored, bool sure, const Holder& holder);
  ingest::Value TraceGuard(ValueNode& guard, ingest::Value stored, const Holder& holder);
  void Choose(Holder& holder, std::size_t first, ingest::Value alike);
  bool Same(ingest::Value a, ingest::Value b);

  // What a holder has in this row.
  ingest::Value Observe(Holder& holder);
  std::vector<ingest::Value> Elements(CellId list);
  ingest::Value Objects(const Holder& holder);
  ingest::Value Item(const Holder& holder);
  ingest::Value Uncut(const Holder& holder);
  ingest::Value PartOfJoin(const Holder& holder);

  FieldGraph& graph_;
  const StoredRow* stored_ = nullptr;
  std::uint64_t row_ = 0;
  JsonTree tree_;
  std::optional<JsonTree::NodeId> unmapped_;
  std::vector<JsonTree::NodeId> found_;
  std::vector<Candidate> candidates_;
  std::vector<Memo> cells_;
  std::vector<TextSource> sources_;
  /// For putting a text together. Nothing may be worked out meanwhile.
  std::string text_;
  /// How many holders are being unwound, and how often one of them was asked about meanwhile. What is worked
  /// out without its answer is not remembered.
  int open_ = 0;
  std::uint64_t doubts_ = 0;
};

}  // namespace tarn::detect
