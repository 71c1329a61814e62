#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "detect/options.h"

namespace tarn::detect {

/// Notices when the rule files change, and compiles them. Must not outlive `options`.
class RuleWatch {
 public:
  enum class Look : std::uint8_t {
    kSame,
    kSettling,  ///< They are being written, and passes should wait for them.
    kChanged,
  };

  struct Loaded {
    RuleSet rules;
    std::int64_t files = 0;
    /// A hash of their text. Empty if a rule may be missing by mistake.
    std::string edition;
    /// When they were written, as far as that is known.
    Micros since = 0;
  };

  explicit RuleWatch(const Options& options) : options_(options) {}

  /// Opens no file.
  Look Check();
  /// A file that was sound and is now broken keeps its earlier text, and its mistakes are reported as
  /// refused. Throws if the files cannot be read.
  Loaded Load();

 private:
  struct Survey {
    std::uint64_t hash = 0;
    std::int64_t missing_paths = 0;
    std::int64_t empty_files = 0;
    std::int64_t files = 0;
    /// Of the files that were touched since the last look that found them the same.
    Micros first_touched = 0;
  };

  Survey TakeSurvey() const;
  bool RestoreBroken(std::vector<RuleFile>& files, std::vector<RuleStanding>& refused) const;

  const Options& options_;
  Survey loaded_;
  Micros same_at_ = 0;
  /// While they differ from those that are loaded.
  std::uint64_t seen_hash_ = 0;
  Micros differing_since_ = 0;
  Micros still_since_ = 0;
  /// After they could not be read. Otherwise 0.
  Micros retry_at_ = 0;
  /// By name, the text of each running file that has no mistake.
  std::map<std::string, std::string> sound_;
};

}  // namespace tarn::detect
