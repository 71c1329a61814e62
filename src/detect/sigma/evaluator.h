#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "detect/sigma/literal_set.h"
#include "detect/sigma/matcher.h"
#include "detect/sigma/program.h"
#include "detect/sigma/sieve.h"

namespace tarn::detect::sigma {

/// The event at hand, and what the evaluators of one matcher share.
class Workspace {
 public:
  explicit Workspace(std::size_t field_count) : fields_(field_count) {}

  void MoveTo(EventBatch& batch, std::size_t row);
  /// Asks the batch once for each event.
  const FieldValues& Get(std::size_t field);
  /// Whether the field can be seen to have none of the sieve's literals, without getting it.
  bool RulesOut(std::size_t field, const Sieve& sieve);
  /// The literals that stand in the text, whatever its case. Valid until the next call.
  const std::vector<std::uint32_t>& Find(LiteralSet& literals, std::string_view text);
  std::string& scratch() { return scratch_; }

 private:
  struct Fetched {
    std::uint64_t event = 0;
    FieldValues values;
  };

  /// Most fields repeat a few values, such as the paths of programs.
  struct Remembered {
    const LiteralSet* literals = nullptr;
    std::uint32_t hash = 0;
    /// The hash of the last text that was not here. Only one that comes again is worth a copy.
    std::uint32_t missed = 0;
    std::string text;
    std::vector<std::uint32_t> found;
  };

  EventBatch* batch_ = nullptr;
  std::size_t row_ = 0;
  std::uint64_t event_ = 0;
  std::vector<Fetched> fields_;
  std::vector<Remembered> remembered_;
  std::vector<std::uint32_t> found_;
  std::string scratch_;
};

/// Runs a program on one event after another. Must not outlive the workspace, nor move once it has run.
class Evaluator {
 public:
  Evaluator(Program program, Workspace& workspace);

  /// The conditions that the workspace's event meets, in order. Valid until the next call.
  const std::vector<std::uint32_t>& Run();

 private:
  bool IsSet(std::uint32_t bit) const { return ((bits_[bit / 64] >> (bit % 64)) & 1) != 0; }
  void Set(std::uint32_t bit) { bits_[bit / 64] |= std::uint64_t{1} << (bit % 64); }

  void Search(std::uint32_t place);
  bool Holds(std::uint32_t place);
  bool Evaluate(const Program::Step& step);
  bool Check(Program::Check& check);

  Program program_;
  Workspace& workspace_;
  /// For each of the program's fields, once an event has had it.
  std::vector<std::optional<LiteralSet>> literals_;
  /// Null for those that can have none.
  std::vector<std::unique_ptr<const Sieve>> sieves_;
  std::vector<std::uint64_t> bits_;
  std::vector<std::uint32_t> met_;
};

}  // namespace tarn::detect::sigma
