#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace tarn::ingest {

/// One JSON value. Its members or elements follow it in memory.
struct JsonNode {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kString, kArray, kObject };

  Kind kind = Kind::kNull;
  std::string_view key;
  /// A string's content. Any other value as it is written, so that a number keeps every digit.
  std::string_view text;
  std::size_t children = 0;
  std::size_t nodes = 1;  ///< This one and all inside it.

  /// JSON has no such numbers, but Python and UNLOAD write them.
  bool non_finite() const {
    return kind == Kind::kNumber && (text == "NaN" || text == "Infinity" || text == "-Infinity");
  }

  template <typename Visit>
  void ForEachChild(Visit visit) const {
    for (const JsonNode* child = this + 1; child != this + nodes; child += child->nodes) visit(*child);
  }
  /// `text` without white space between its tokens.
  std::string Compact() const;
};

/// Parses records, checking all of each. One a thread.
class JsonParser {
 public:
  explicit JsonParser(std::size_t most_depth);
  ~JsonParser();

  /// The object in the padded text, valid until the next call. Null if there is none; fault() then says why.
  const JsonNode* Parse(std::string_view record);
  /// Never quotes the record.
  const std::string& fault() const { return fault_; }

 private:
  struct State;
  std::unique_ptr<State> state_;
  std::string fault_;
};

}  // namespace tarn::ingest
