#include "lake/auto_ingest.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "ingest/definition/source_name.h"
#include "ingest/summary.h"
#include "ingest/trial/recogniser.h"
#include "lake/guarded_ingest.h"
#include "lake/rights.h"
#include "lake/state.h"

namespace tarn::lake {
namespace {

using ingest::InputFile;
using ingest::Placement;
using ingest::Summary;

/// Whether it is the fault of one source or its table, and no reason to stop the others.
bool IsRefusal(ErrorCode code) {
  return code == ErrorCode::kPermissionDenied || code == ErrorCode::kInvalidConfig ||
         code == ErrorCode::kUnsupported || code == ErrorCode::kUsage;
}

class AutoIngest {
 public:
  AutoIngest(const Lake& caller, const ingest::Request& request)
      : caller_(caller), state_(caller.state()), request_(request) {}

  Summary Run(const std::vector<InputFile>& uploads) && {
    Audited(std::string(ingest::kAutoSource), uploads, [&](policy::Guard& guard) {
      RequireRightToIngestAs(guard, state_, std::string(ingest::kAutoSource), request_.paths);
      Sort(state_.FindOrCreate().store(), uploads);
    });
    std::size_t refused = 0;
    for (const auto& [source, files] : groups_) {
      try {
        Take(source, files);
      } catch (const Error& error) {
        if (!IsRefusal(error.code()) || ++refused == groups_.size()) throw;
        for (const InputFile& file : files)
          Fail(summary_.failures, file, fmt::format("it is of {}, but {}", source, error.what()));
      }
    }
    return std::move(summary_);
  }

 private:
  void Audited(const std::string& source, const std::vector<InputFile>& files,
               const std::function<void(policy::Guard&)>& work) const {
    std::string statement = source;
    for (const std::string& path : request_.paths) (statement += ' ') += path;
    for (const InputFile& file : files) {
      if (file.location.starts_with(ingest::kUploadPrefix)) (statement += ' ') += file.location;
    }
    state_.Act(caller_.principal(), "ingest", statement.substr(0, caller_.limits().sql_size), work);
  }

  void Fail(std::vector<ingest::FileNote>& notes, const InputFile& file, const std::string& why) {
    ++summary_.files;
    ++summary_.failed_files;
    notes.push_back({file.location, why});
  }

  void Sort(storage::ObjectStore& store, const std::vector<InputFile>& uploads) {
    const ingest::Options& options = state_.config.ingest;
    ingest::FoundInputs found = ingest::FindInputs(store, request_, options.scratch_folder);
    found.files.insert(found.files.end(), uploads.begin(), uploads.end());
    const ingest::Recogniser recogniser(state_.config.sources);
    summary_ = {.files = found.hidden + std::ssize(found.failures),
                .skipped_files = found.hidden,
                .failed_files = std::ssize(found.failures),
                .failures = found.failures,
                .warnings = found.warnings};
    ingest::AddSummary({.warnings = recogniser.mistakes()}, summary_);

    const std::vector<Placement> placements = recogniser.Place(store, found.files, options, request_.cancel);
    for (std::size_t index = 0; index < placements.size(); ++index) {
      const auto& [kind, text] = placements[index];
      const InputFile& file = found.files[index];
      if (kind == Placement::Kind::kPlaced) {
        groups_[text].push_back(file);
        ++done_.files_total;
        done_.bytes_total += file.size;
      } else if (kind == Placement::Kind::kEmpty) {
        ++summary_.files;
        ++summary_.skipped_files;
      } else {
        Fail(kind == Placement::Kind::kUnplaced ? summary_.unplaced : summary_.failures, file, text);
      }
    }
  }

  void Take(const std::string& source, const std::vector<InputFile>& files) {
    ingest::Request request = request_;
    request.source = source;
    request.paths.clear();
    if (request_.on_progress) request.on_progress = [this](const ingest::Progress& group) { Report(group); };
    Summary part;
    Audited(source, files, [&](policy::Guard& guard) {
      part = GuardedIngest(guard, state_, request, state_.config.sources.Load(source), files);
    });
    if (part.tables.empty() && !part.table.empty()) part.tables = {{part.table, part.stored}};
    ingest::AddSummary(part, summary_);
    done_.files_done += std::ssize(files);
    for (const InputFile& file : files) done_.bytes_done += file.size;
  }

  void Report(const ingest::Progress& group) const {
    ingest::Progress whole = done_;
    whole.files_done += group.files_done;
    whole.bytes_done += group.bytes_done;
    whole.records_read = summary_.records + group.records_read;
    whole.records_written = summary_.records + group.records_written;
    request_.on_progress(whole);
  }

  const Lake& caller_;
  Lake::State& state_;
  const ingest::Request& request_;
  std::map<std::string, std::vector<InputFile>> groups_;
  Summary summary_;
  ingest::Progress done_;
};

}  // namespace

void RequireRightToIngestAs(policy::Guard& guard, Lake::State& state, const std::string& source,
                            const std::vector<std::string>& paths) {
  if (source != ingest::kAutoSource) return RequireRightToIngest(guard, state.Require(), source, paths);
  if (guard.is_owner()) return;
  const catalog::Warehouse& warehouse = state.Require();
  const auto allowed = [&](const std::string& name) {
    const catalog::TableName table{"logs", name};
    return guard
        .Decide(warehouse.catalog().FindTable(table).value_or(catalog::TableRecord{table}),
                {policy::Permission::kInsert, policy::Action::kIngest})
        .allowed();
  };
  const std::set<std::string> names = state.config.sources.Names();
  if (std::ranges::none_of(names, allowed)) RequireRightToFill(guard, warehouse, {*names.begin()});
  RequireRightToRead(guard, warehouse, paths);
}

Summary IngestRecognised(const Lake& caller, const ingest::Request& request,
                         const std::vector<InputFile>& uploads) {
  if (!request.fields.empty()) {
    throw Error(ErrorCode::kUsage, "--fields is for the files of one source",
                Hint{"name that source in place of auto"});
  }
  return AutoIngest(caller, request).Run(uploads);
}

}  // namespace tarn::lake
