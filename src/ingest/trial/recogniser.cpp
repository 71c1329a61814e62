#include "ingest/trial/recogniser.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>

#include "base/cores.h"
#include "base/error.h"
#include "ingest/trial/dry_run.h"
#include "ingest/trial/file_head.h"

namespace tarn::ingest {
namespace {

constexpr DryRun::Extent kFirstRecords{
    .chunk = 16 * kKiB, .bytes = 4 * kMiB, .records = 32, .one_chunk = true};
/// A dry run remembers the headers that it meets, and can number only so many.
constexpr std::size_t kFilesForOneRun = 1000;
constexpr std::size_t kFilesWorthAThread = 16;

/// The source with its rules in place of those for quarantine, whose reasons then say how many fields the
/// strictest rule that holds has tested.
SourceDefinition ProbeOf(SourceDefinition source) {
  source.keep = nullptr;
  source.quarantine.clear();
  std::ranges::stable_sort(source.recognise, std::greater(),
                           [](const RecogniseRule& rule) { return rule.when.size(); });
  for (const RecogniseRule& rule : source.recognise) {
    if (!rule.when.empty())
      source.quarantine.push_back({rule.line, rule.when, std::to_string(rule.when.size())});
  }
  return source;
}

/// How well a source suits a file.
struct Claim {
  const std::string* source = nullptr;
  std::size_t records = 0;
  std::size_t timed = 0;
  /// The offsets of the records on which a rule holds.
  std::set<std::int64_t> held;
  std::size_t tests = 0;
  /// The source reads the whole file, and finds nothing but what it knows to be no event.
  bool no_events = false;

  /// A rule may test a field that not every record has.
  bool on_most() const { return 2 * timed > records && 4 * held.size() >= records; }
};

/// Some source takes any object with an empty list of a usual name for an envelope, whatever else it has.
bool IsJsonWithValues(std::string_view start) {
  static const re2::RE2 json(R"(^(?:\xef\xbb\xbf)?\s*[\[{])", re2::RE2::Latin1);
  static const re2::RE2 hollow(R"((?:\xef\xbb\xbf|[\s\[\]{},]|"[^"]*"\s*:)*)", re2::RE2::Latin1);
  return re2::RE2::PartialMatch(start, json) && !re2::RE2::FullMatch(start, hollow);
}

Claim Examine(const SourceDefinition& probe, DryRun& run, FileHead& head, bool has_values) {
  Claim claim{.source = &probe.name};
  bool explained = !has_values;
  const bool any_record = probe.recognise.back().when.empty();
  const bool whole = run.Read(*head.Open(), kFirstRecords, [&](const DryRun::Record& record) {
    if (record.fate == DryRun::Fate::kNotEvent) {
      explained = true;
      return;
    }
    ++claim.records;
    claim.timed += record.timed ? 1 : 0;
    const bool ruled = record.fate == DryRun::Fate::kRefused && record.timed;
    if (ruled) claim.tests = std::max<std::size_t>(claim.tests, std::stoul(record.reason));
    if (ruled || (record.timed && any_record)) claim.held.insert(record.offset);
  });
  // A CSV source would take any one line for its header.
  claim.no_events = whole && explained && claim.records == 0 && probe.format.type != FormatType::kCsv;
  return claim;
}

Placement Unplaced(std::string why) { return {Placement::Kind::kUnplaced, std::move(why)}; }

Placement Choose(std::vector<Claim> claims) {
  const bool no_events = std::ranges::any_of(claims, &Claim::no_events);
  // Where most records are damaged, only a rule that tests something can tell.
  std::erase_if(claims, [](const Claim& claim) {
    return claim.held.empty() || (claim.tests == 0 && !claim.on_most());
  });
  if (claims.empty()) return no_events ? Placement() : Unplaced("no source recognises its first records");

  const auto rank = [](const Claim& claim) { return std::pair(claim.on_most(), claim.tests); };
  std::ranges::stable_sort(claims, std::greater(), rank);
  const Claim& best = claims.front();
  std::vector<std::string> equals;
  for (const Claim& claim : claims) {
    const auto shared = [&](std::int64_t record) { return best.held.contains(record); };
    if (claim.tests > 0 && std::ranges::none_of(claim.held, shared))
      return Unplaced(fmt::format("it has records of both {} and {}", *best.source, *claim.source));
    if (rank(claim) == rank(best)) equals.push_back(*claim.source);
  }
  if (equals.size() > 1) return Unplaced(fmt::format("it could be of {}", fmt::join(equals, " or ")));
  if (4 * best.held.size() < best.records)
    return Unplaced(fmt::format("only {} of its first {} records are of {}", best.held.size(), best.records,
                                *best.source));
  return {Placement::Kind::kPlaced, *best.source};
}

/// One a thread.
class Examiner {
 public:
  Examiner(const std::vector<SourceDefinition>& probes, const Limits& limits)
      : probes_(probes), limits_(limits), runs_(probes.size()) {}

  Placement Place(FileHead& head) {
    // Damage shows here, where it is not taken for a mismatch of formats.
    std::string start(kFirstRecords.chunk, '\0');
    start.resize(head.Open()->Read(start));
    const bool has_values = IsJsonWithValues(start);
    std::vector<Claim> claims;
    const bool renew = files_++ % kFilesForOneRun == 0;
    for (std::size_t index = 0; index < probes_.size(); ++index) {
      if (renew) runs_[index] = std::make_unique<DryRun>(probes_[index], limits_, Mapper::Scope::kTimeOnly);
      try {
        claims.push_back(Examine(probes_[index], *runs_[index], head, has_values));
      } catch (const Error& error) {
        // The file is not of this source's format.
        if (error.code() != ErrorCode::kInvalidInput && error.code() != ErrorCode::kLimitExceeded) throw;
      }
    }
    return Choose(std::move(claims));
  }

 private:
  const std::vector<SourceDefinition>& probes_;
  const Limits& limits_;
  std::vector<std::unique_ptr<DryRun>> runs_;
  std::size_t files_ = 0;
};

}  // namespace

Recogniser::Recogniser(const SourceLibrary& library) {
  for (const std::string& name : library.Names()) {
    try {
      SourceDefinition source = library.Load(name);
      if (source.recognise.empty()) continue;
      const bool own = !source.files.front().folder.empty();
      SourceDefinition probe = ProbeOf(std::move(source));
      if (own) static_cast<void>(Mapper(probe, Mapper::Scope::kAll));
      probes_.push_back(std::move(probe));
    } catch (const Error& error) {
      mistakes_.push_back({name, fmt::format("this source is left out: {}", error.what())});
    }
  }
}

std::vector<Placement> Recogniser::Place(storage::ObjectStore& store, const std::vector<InputFile>& files,
                                         const Options& options, const CancelToken* cancel) const {
  std::vector<Placement> placements(files.size());
  InputOpener opener(store, files);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    Examiner examiner(probes_, options.limits);
    for (std::size_t index = next++; index < files.size(); index = next++) {
      if (cancel != nullptr) cancel->ThrowIfCancelled();
      try {
        FileHead head(OpenContent(opener.Open(index), storage::IsRemote(files[index].location)));
        placements[index] = examiner.Place(head);
      } catch (const Error& error) {
        if (error.code() == ErrorCode::kCancelled) throw;
        placements[index] = {Placement::Kind::kUnreadable, error.what()};
      }
    }
  };
  const std::size_t threads =
      std::min<std::size_t>({options.threads == 0 ? UsableCores() : options.threads,
                             options.memory / (64 * kMiB), files.size() / kFilesWorthAThread});
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < threads) helpers.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
  return placements;
}

}  // namespace tarn::ingest
