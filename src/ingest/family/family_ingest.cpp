#include "ingest/family/family_ingest.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "ingest/definition/source_library.h"
#include "ingest/family/member_share.h"
#include "ingest/family/record_sorter.h"
#include "ingest/input/byte_stream.h"
#include "ingest/input/growing_framer.h"
#include "ingest/mapping/mapper.h"
#include "ingest/pipeline/table_run.h"
#include "ingest/pipeline/target_tables.h"
#include "ingest/push/raw_file.h"
#include "ingest/summary.h"

namespace tarn::ingest {
namespace {

constexpr std::size_t kFirstLook = 8 * kKiB;

bool CanDedupe(const SourceDefinition& source) {
  return source.dedupe != nullptr ||
         std::ranges::count(source.columns, "metadata.uid", &NamedValue::name) > 0;
}

/// Each file starts with the member that its name or its first record suggests. That member's run finds out
/// whether others must read the file too, and finds it out again when the ledger has all its own records, so
/// a run that was killed between two members is made up for.
class FamilyRun {
 public:
  FamilyRun(const catalog::Warehouse& warehouse, const Options& options, const Request& request,
            const SourceDefinition& family, const std::vector<InputFile>& files)
      : warehouse_(warehouse),
        options_(options),
        request_(request),
        family_(family),
        files_(files),
        kinds_(warehouse, family),
        states_(files.size()) {}

  Summary Run() && {
    ChooseFirstMembers();
    // A mistake in a definition should show before anything is stored.
    for (const auto& [member, inputs] : pending_) Member(member);
    OpenQuarantineTable(warehouse_, options_.tables);
    while (!pending_.empty()) {
      const auto next = pending_.extract(pending_.begin());
      RunMember(next.key(), next.mapped());
    }
    summary_.skipped_files =
        std::ranges::count_if(states_, [](const FileState& file) { return !file.failed && !file.taken; });
    // Each member archives its own records of a file.
    summary_.archived_files =
        std::min(summary_.archived_files, std::ranges::count(states_, true, &FileState::taken));
    return std::move(summary_);
  }

 private:
  struct FileState {
    std::set<std::size_t> members;  ///< That have read it, or will.
    bool taken = false;
    bool failed = false;
  };

  const SourceDefinition& Member(std::size_t member) {
    if (const auto loaded = members_.find(member); loaded != members_.end()) return loaded->second;
    return members_[member] = SourceLibrary(warehouse_.sources_folder()).Load(TablesOf(family_)[member]);
  }

  void Assign(std::size_t input, std::size_t member) {
    if (!states_[input].members.insert(member).second) return;
    pending_[member].insert(input);
    ++progress_.files_total;
    progress_.bytes_total += files_[input].size;
  }

  void ChooseFirstMembers() {
    std::vector<InputFile> unnamed;
    std::vector<std::size_t> inputs;
    for (std::size_t input = 0; input < files_.size(); ++input) {
      const std::size_t member = MemberOfKind(*family_.tables, KindOfFile(files_[input].location));
      // A look at an object would cost a second request.
      if (member != family_.tables->other() && storage::IsRemote(files_[input].location)) {
        Assign(input, member);
      } else {
        unnamed.push_back(files_[input]);
        inputs.push_back(input);
      }
    }
    const Mapper mapper(family_, Mapper::Scope::kAll);
    InputOpener opener(warehouse_.store(), unnamed);
    for (std::size_t index = 0; index < unnamed.size(); ++index) {
      if (request_.cancel != nullptr) request_.cancel->ThrowIfCancelled();
      try {
        if (const auto member = FirstMember(opener, index, unnamed[index], mapper.fields()))
          Assign(inputs[index], *member);
      } catch (const Error& error) {
        if (error.code() == ErrorCode::kCancelled) throw;
        states_[inputs[index]].failed = true;
        summary_.failures.push_back({unnamed[index].location, error.what()});
      }
    }
  }

  /// Nothing if the file has no record.
  std::optional<std::size_t> FirstMember(InputOpener& opener, std::size_t index, const InputFile& file,
                                         const FieldTree& known) const {
    Layouts layouts(family_.format, known);
    const LayoutId layout = request_.fields.empty() ? kDefaultLayout : layouts.Declare(request_.fields);
    const std::unique_ptr<ByteStream> stream = OpenContent(opener.Open(index), /*remote=*/false);
    std::unique_ptr<Framer> framer = MakeFileFramer(family_.format, options_.limits, layouts, layout);
    if (file.growing && !stream->encoded()) framer = HoldBackEnd(std::move(framer));
    std::vector<Frame> frames;
    for (std::string carried;;) {
      const PaddedBuffer buffer(std::max(kFirstLook, 2 * carried.size()));
      std::size_t size = carried.copy(buffer.data(), carried.size());
      size += stream->Read({buffer.data() + size, buffer.size() - size});
      const std::string_view window(buffer.data(), size);
      const bool at_end = size < buffer.size();
      carried = window.substr(framer->Split(window, at_end, frames));
      if (!frames.empty()) {
        const Frame& first = frames.front();
        return RecordSorter(family_, layouts, options_.limits)
            .Sort(window.substr(first.begin, first.end - first.begin), first)
            .value_or(MemberOfKind(*family_.tables, KindOfFile(file.location)));
      }
      if (at_end && carried.empty()) return std::nullopt;
    }
  }

  void RunMember(std::size_t member, const std::set<std::size_t>& wanted) {
    std::vector<std::size_t> inputs;
    std::vector<InputFile> files;
    for (const std::size_t input : wanted) {
      if (states_[input].failed) continue;
      inputs.push_back(input);
      files.push_back(files_[input]);
    }
    if (files.empty()) return;
    MemberShare share(family_, member, MemberShare::Others::kLeft, files, kinds_);
    Request request = request_;
    request.dedupe = request_.dedupe && CanDedupe(Member(member));
    const Progress before = progress_;
    request.on_progress = [&](const Progress& run) { Report(before, run); };
    Summary part = FillTable(warehouse_, options_, request, Member(member), files, &share);

    if (request_.dedupe && !request.dedupe && part.stored > 0) {
      part.warnings.push_back(
          {part.table,
           "no duplicates were looked for, since it has no metadata.uid; name a key in its definition"});
    }
    std::set<std::string_view> failed;
    for (const FileNote& failure : part.failures) failed.insert(failure.file);
    for (std::size_t index = 0; index < files.size(); ++index) {
      FileState& state = states_[inputs[index]];
      state.failed = failed.contains(files[index].location);
      if (state.failed) continue;
      state.taken = state.taken || !share.skipped(index);
      for (const std::size_t other : share.OthersIn(index)) Assign(inputs[index], other);
    }
    std::erase_if(part.warnings, [&](const FileNote& warning) {
      return !warned_.insert(warning.file + warning.text).second;
    });
    AddMemberSummary(std::move(part), summary_);
  }

  void Report(const Progress& before, const Progress& run) {
    progress_.files_done = before.files_done + run.files_done;
    progress_.bytes_done = before.bytes_done + run.bytes_done;
    progress_.records_read = before.records_read + run.records_read;
    progress_.records_written = before.records_written + run.records_written;
    if (request_.on_progress) request_.on_progress(progress_);
  }

  const catalog::Warehouse& warehouse_;
  const Options& options_;
  const Request& request_;
  const SourceDefinition& family_;
  const std::vector<InputFile>& files_;
  FileKinds kinds_;
  std::vector<FileState> states_;
  std::map<std::size_t, SourceDefinition> members_;
  std::map<std::size_t, std::set<std::size_t>> pending_;  ///< Inputs by member.
  std::set<std::string> warned_;
  Progress progress_;  ///< A file counts once for each member that reads it.
  Summary summary_;
};

}  // namespace

Summary FillMembers(const catalog::Warehouse& warehouse, const Options& options, const Request& request,
                    const SourceDefinition& family, const std::vector<InputFile>& files) {
  return FamilyRun(warehouse, options, request, family, files).Run();
}

}  // namespace tarn::ingest
