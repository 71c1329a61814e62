#include "detect/live/rule_watch.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <algorithm>
#include <set>
#include <utility>

namespace tarn::detect {
namespace {

namespace fs = std::filesystem;

/// How long changed files must stay as they are before they are read.
constexpr Micros kSettle = kMicrosPerSecond / 2;
/// The same if they are gone or empty, as when a checkout is replaced. The old rules run meanwhile.
constexpr Micros kSettleIfHollow = 5 * kMicrosPerSecond;
/// Files that never stop changing hold passes up for no longer.
constexpr Micros kLongestWait = 6 * kMicrosPerSecond;
constexpr Micros kRetryAfter = 30 * kMicrosPerSecond;
/// The kernel dates files by a coarse clock.
constexpr Micros kClockGrain = 10 * kMicrosPerMilli;

void Mix(std::uint64_t& hash, std::string_view text) {
  hash = XXH3_64bits_withSeed(text.data(), text.size(), hash);
}

bool IsInvalid(const RuleStanding& standing) { return standing.state == RuleStanding::State::kInvalid; }

/// Commenting a file out is a way to switch it off.
bool HasOnlyComments(const std::string& text) {
  static const RE2 kContent(R"((?m)^[ \t]*[^#\s-])", RE2::Latin1);
  return !RE2::PartialMatch(text, kContent);
}

}  // namespace

RuleWatch::Survey RuleWatch::TakeSurvey() const {
  Survey survey;
  const auto note = [&](const fs::path& file) {
    struct stat status{};
    static_cast<void>(::stat(file.c_str(), &status));  // What has just gone counts as empty.
    const Micros touched = (status.st_ctim.tv_sec * kMicrosPerSecond) + (status.st_ctim.tv_nsec / 1000);
    Mix(survey.hash, fmt::format("{} {} {} {}", file.native(), status.st_ino, status.st_size, touched));
    ++survey.files;
    survey.empty_files += status.st_size == 0 ? 1 : 0;
    if (touched > same_at_ - kClockGrain && (survey.first_touched == 0 || touched < survey.first_touched))
      survey.first_touched = touched;
  };
  for (const fs::path& path : options_.rules) {
    try {
      const fs::file_status status = fs::status(path);
      if (fs::is_directory(status)) {
        std::ranges::for_each(YamlFilesIn(path), note);
      } else if (fs::exists(status)) {
        note(path);
      } else {
        ++survey.missing_paths;
      }
    } catch (const fs::filesystem_error&) {
      ++survey.missing_paths;
    }
    Mix(survey.hash, std::to_string(survey.missing_paths));
  }
  return survey;
}

RuleWatch::Look RuleWatch::Check() {
  const Micros now = Now();
  const Survey survey = TakeSurvey();
  if (survey.hash == loaded_.hash) {
    same_at_ = now;
    differing_since_ = 0;
    return retry_at_ != 0 && now >= retry_at_ ? Look::kChanged : Look::kSame;
  }
  if (std::exchange(seen_hash_, survey.hash) != survey.hash || differing_since_ == 0) still_since_ = now;
  if (differing_since_ == 0) differing_since_ = now;
  const bool hollow = survey.missing_paths > loaded_.missing_paths ||
                      survey.empty_files > loaded_.empty_files || (survey.files == 0 && loaded_.files > 0);
  if (hollow) return now - differing_since_ >= kSettleIfHollow ? Look::kChanged : Look::kSame;
  const bool settled = now - still_since_ >= kSettle || now - differing_since_ >= kLongestWait;
  return settled ? Look::kChanged : Look::kSettling;
}

bool RuleWatch::RestoreBroken(std::vector<RuleFile>& files, std::vector<RuleStanding>& refused) const {
  std::set<std::string> restored;
  for (RuleStanding& standing : refused) {
    const std::string& name = standing.rule->file;
    const auto sound = sound_.find(name);
    if (!IsInvalid(standing) || sound == sound_.end() ||
        std::ranges::count(files, name, &RuleFile::name) != 1)
      continue;
    std::string& text = std::ranges::find(files, name, &RuleFile::name)->text;
    if (text != sound->second && !HasOnlyComments(text)) {
      text = sound->second;
      restored.insert(name);
    }
    if (restored.contains(name)) standing.reason += "; the file's last sound version goes on running";
  }
  std::erase_if(refused,
                [&](const RuleStanding& standing) { return !restored.contains(standing.rule->file); });
  return !restored.empty();
}

RuleWatch::Loaded RuleWatch::Load() {
  const Micros now = Now();
  loaded_ = TakeSurvey();
  Loaded loaded{.since = same_at_ == 0 ? now : std::max(same_at_, loaded_.first_touched)};
  same_at_ = now;
  differing_since_ = 0;
  retry_at_ = now + kRetryAfter;
  const bool absent = !options_.rules_named && loaded_.missing_paths > 0 && !fs::exists(options_.rules.at(0));
  std::vector<RuleFile> files = absent ? std::vector<RuleFile>() : ReadRuleFiles(options_.rules);
  std::erase_if(files, [](const RuleFile& file) { return HoldsSamples(file.name); });
  loaded.files = std::ssize(files);
  loaded.rules = CompileRules(files, options_);
  std::vector<RuleStanding> mistakes = loaded.rules.refused;
  if (RestoreBroken(files, mistakes)) loaded.rules = CompileRules(files, options_);

  std::uint64_t edition = 0;
  sound_.clear();
  for (RuleFile& file : files) {
    Mix(edition, file.text);
    sound_[file.name] = std::move(file.text);
  }
  bool in_doubt = absent;
  for (const RuleStanding& standing : loaded.rules.refused) {
    if (!IsInvalid(standing)) continue;
    in_doubt = in_doubt || !HasOnlyComments(sound_[standing.rule->file]);
    sound_.erase(standing.rule->file);
  }
  if (!in_doubt) loaded.edition = std::to_string(edition);
  loaded.rules.refused.insert(loaded.rules.refused.begin(), mistakes.begin(), mistakes.end());
  retry_at_ = 0;
  return loaded;
}

}  // namespace tarn::detect
