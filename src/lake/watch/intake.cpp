#include "lake/watch/intake.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/log.h"
#include "catalog/raw_zone.h"
#include "ingest/family/family.h"
#include "ingest/push/batch_writer.h"
#include "ingest/push/stream_place.h"
#include "lake/guarded_ingest.h"
#include "lake/state.h"
#include "upkeep/neighbours.h"

namespace tarn::lake {
namespace {

/// Each may use all of `ingest.memory`.
constexpr std::ptrdiff_t kMostAtOnce = 2;

bool IsInside(std::string_view location, std::string_view folder) {
  while (folder.ends_with('/')) folder.remove_suffix(1);
  return !folder.empty() && location.starts_with(folder) &&
         (location.size() == folder.size() || location[folder.size()] == '/');
}

std::string Normal(const std::filesystem::path& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

}  // namespace

bool Covers(std::string path, const std::string& location) {
  if (IsInside(location, path)) return true;
  const int flags = FNM_LEADING_DIR | (path.find("**") == std::string::npos ? FNM_PATHNAME : 0);
  for (std::size_t at = path.find("**/"); at != std::string::npos; at = path.find("**/"))
    path.replace(at, 3, "*");
  return fnmatch(path.c_str(), location.c_str(), flags) == 0;
}

/// First come, first served, so that one watch's backlog does not starve the others.
class Intake::Turn {
 public:
  Turn(Intake& intake, const std::stop_token& stop) : intake_(intake) {
    std::unique_lock lock(intake_.mutex_);
    const auto place = intake_.line_.insert(intake_.line_.end(), this);
    intake_.moved_.wait(lock, stop,
                        [&] { return std::distance(intake_.line_.begin(), place) < kMostAtOnce; });
  }
  ~Turn() {
    const std::scoped_lock lock(intake_.mutex_);
    intake_.line_.remove(this);
    intake_.moved_.notify_all();
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  Intake& intake_;
};

storage::ObjectStore& Intake::store() const { return lake_.state().Require().store(); }
const storage::S3Options& Intake::s3() const { return lake_.state().config.s3; }
catalog::Leases& Intake::leases() const { return lake_.state().Require().catalog().leases(); }

Watch Intake::Check(Watch watch) const {
  try {
    ingest::SourceDefinition source = lake_.state().config.sources.Load(watch.source);
    watch.source = source.name;
    ingest::PushTarget(lake_.state().Require(), lake_.state().config.ingest, std::move(source),
                       /*archive=*/false)
        .CheckFields(watch.fields);
  } catch (const Error& error) {
    throw Error(ErrorCode::kInvalidConfig, std::string("watch in tarn.yml: ") + error.what(),
                Hint{error.hint()});
  }
  if (OwnFiles()(watch.path)) {
    throw Error(ErrorCode::kInvalidConfig,
                "watch in tarn.yml: '" + watch.path + "' is among the lake's own files",
                Hint{"have the logs delivered outside the place where the lake keeps its tables"});
  }
  return watch;
}

std::function<bool(const std::string& location)> Intake::OwnFiles() const {
  const catalog::Warehouse& warehouse = lake_.state().Require();
  std::vector<std::string> elsewhere = catalog::AllRawZones(warehouse);
  for (const catalog::TableRecord& table : upkeep::AllTables(warehouse.catalog())) {
    if (table.managed() && !table.location.empty()) elsewhere.push_back(warehouse.Locate(table.location));
  }
  std::erase_if(elsewhere, [&](const std::string& folder) { return IsInWarehouseOrFolder(folder); });
  return [this, &warehouse, elsewhere = std::move(elsewhere)](const std::string& location) {
    if (IsInWarehouseOrFolder(location)) return true;
    if (elsewhere.empty()) return false;
    const std::string place = warehouse.Locate(location);
    return std::ranges::any_of(elsewhere, [&](const std::string& folder) { return IsInside(place, folder); });
  };
}

bool Intake::IsInWarehouseOrFolder(const std::string& location) const {
  const Lake::State& state = lake_.state();
  if (storage::IsRemote(location)) return IsInside(location, state.config.location);
  const std::string file = Normal(location);
  if (const std::string folder = Normal(state.folder / ""); file.starts_with(folder)) {
    const std::string_view name = std::string_view(file).substr(folder.size());
    return name.starts_with(kCatalogFile) || name == "tarn.yml" || IsInside(name, "warehouse") ||
           IsInside(name, "tmp");
  }
  return false;
}

std::vector<ingest::InputFile> Intake::List(const Watch& watch) const {
  // Reading one would take its bytes away, and might never end.
  if (std::error_code ignored; std::filesystem::is_other(watch.path, ignored))
    throw Error(ErrorCode::kInvalidInput, "a pipe or a device cannot be watched");
  std::vector<ingest::InputFile> files =
      ingest::FindInputs(store(), {.paths = {watch.path}, .cancel = &give_up_}, {}).files;
  const auto is_own = OwnFiles();
  std::erase_if(files, [&](const ingest::InputFile& file) { return is_own(file.location); });
  return files;
}

std::string Intake::Epoch(const Watch& watch) const {
  catalog::Catalog& catalog = lake_.state().Require().catalog();
  std::string epoch;
  for (const std::string& uuid :
       ingest::FindLogTables(catalog, ingest::TablesOf(lake_.state().config.sources, watch.source)))
    epoch += uuid + " ";
  return epoch.empty() ? "" : epoch + std::to_string(catalog.CountRollbacks());
}

std::vector<ingest::FileNote> Intake::Take(const Watch& watch, const char* input,
                                           const std::vector<ingest::InputFile>& files, Micros waiting_since,
                                           const std::stop_token& stop) {
  const Turn turn(*this, stop);
  if (stop.stop_requested()) throw Error(ErrorCode::kCancelled, "cancelled");
  Lake::State& state = lake_.state();
  ingest::Summary summary;
  state.Act("", "ingest", watch.source + " " + watch.path, [&](policy::Guard& guard) {
    summary =
        GuardedIngest(guard, state, {.source = watch.source, .fields = watch.fields, .cancel = &give_up_},
                      state.config.sources.Load(watch.source), files);
  });

  for (const ingest::FileNote& warning : summary.warnings) {
    Log(LogLevel::kWarning, "doubtful file",
        {{"source", watch.source}, {"file", warning.file}, {"reason", warning.text}});
  }
  if (summary.records > 0) {
    Log(LogLevel::kInfo, "took files",
        {{"source", watch.source},
         {"input", input},
         {"path", watch.path},
         {"files", summary.files - summary.skipped_files - summary.failed_files},
         {"stored", summary.stored},
         {"quarantined", summary.quarantined},
         {"dropped", summary.dropped}});
  }
  // Only the caller knows whether a file is damaged or just not yet whole.
  summary.failed_files = 0;
  listener_.committed(watch.source, input, summary,
                      static_cast<double>(std::max<Micros>(Now() - waiting_since, 0)) / kMicrosPerSecond);
  return std::move(summary.failures);
}

}  // namespace tarn::lake
