#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::detect {

struct AlertSpec;

enum class Level : std::uint8_t { kInformational, kLow, kMedium, kHigh, kCritical };
enum class RuleKind : std::uint8_t { kSigma, kCorrelation, kSql, kList, kSilence };

std::string_view NameOf(Level level);
std::string_view NameOf(RuleKind kind);

/// What every kind of rule says of itself.
struct Rule {
  RuleKind kind = RuleKind::kSigma;
  /// Its `id`, or else its `name`, or else its file's. Unique in a set of rules.
  std::string id;
  std::string name;
  std::string title;
  std::string description;
  std::string author;
  std::string status;
  Level level = Level::kMedium;
  std::vector<std::string> tags;
  std::vector<std::string> references;
  std::vector<std::string> false_positives;
  /// A hash of its text, and of the filters and rules that it depends on.
  std::string version;
  std::string file;
  std::string text;
  /// Those that each match must carry besides the tested ones, as for its alert's key.
  std::vector<std::string> carried_fields;
  /// Null for the defaults.
  std::shared_ptr<const AlertSpec> alert;
};

using RulePtr = std::shared_ptr<const Rule>;

/// Whether a rule can run on this lake.
struct RuleStanding {
  enum class State : std::uint8_t {
    kRuns,
    kNoTable,    ///< A source serves it, but the lake has no table of that source yet.
    kNoSource,   ///< No source serves its log source.
    kCannotRun,  ///< It is well formed, but needs what its tables lack.
    kInvalid,
  };

  RulePtr rule;
  State state = State::kRuns;
  std::vector<std::string> tables;
  /// Why not, or what limits it.
  std::string reason;
};

}  // namespace tarn::detect
