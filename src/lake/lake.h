#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "ingest/crawl/request.h"
#include "ingest/options.h"
#include "query/session.h"
#include "upkeep/reports.h"

namespace tarn {
namespace detect {
struct BacktestRequest;
}  // namespace detect
namespace query {
struct SearchRequest;
}  // namespace query
namespace ingest {
struct ReplayRequest;
}  // namespace ingest
namespace upkeep {
struct ErasureRequest;
struct ErasureReceipt;
}  // namespace upkeep

/// Settings that win over tarn.yml.
struct LakeOverrides {
  std::optional<std::size_t> ingest_threads;
};

struct MetadataLocation {
  /// An absolute path, or an s3:// location.
  std::string location;
  /// Set if the lake was moved or copied: the folder that the paths inside the metadata still name.
  std::string moved_from;
};

/// A security data lake in one folder. Thread-safe, and several processes may use one folder at once.
/// Every failure throws Error.
class Lake {
 public:
  /// Reads tarn.yml, if there is one. The folder is created by the first write, not here.
  explicit Lake(const std::filesystem::path& folder, const LakeOverrides& overrides = {});
  ~Lake();
  /// Another handle on the same open lake, for the same principal.
  Lake(const Lake&) = default;
  Lake& operator=(const Lake&) = delete;

  /// The same lake, with every call checked and audited as this user's or role's. A Lake that is opened by
  /// its folder acts as the lake's owner, who may do anything.
  Lake As(std::string_view principal) const;

  /// The built-in sources.
  static std::vector<ingest::SourceInfo> Sources();
  /// The built-in sources and those in the lake's folder `sources`.
  std::vector<ingest::SourceInfo> AllSources() const;

  const Limits& limits() const;

  /// Stores every record of the inputs exactly once, in logs.SOURCE or in system.quarantine. An unreadable
  /// file is reported in the summary. After a failure or a kill, the same request takes what is missing.
  /// The source "auto" stands for whichever source each file is of.
  ingest::Summary Ingest(const ingest::Request& request);

  /// Runs a source's quarantined records, or its part of the raw zone, through its present definition. No
  /// event is stored twice.
  ingest::Summary Replay(const ingest::ReplayRequest& request);

  /// The first call starts the SQL engine. The session must not outlive the lake.
  query::Session NewSession(const std::string& workgroup = {});

  /// Finds indicators in every table that the principal may read, and gives `sink` one result.
  query::Stats Search(const query::SearchRequest& request, query::ResultSink& sink);

  /// Runs rules over stored events, and gives `sink` one result. It stores no alert and tells no one.
  query::Stats Backtest(const detect::BacktestRequest& request, query::ResultSink& sink);

  /// The current metadata file of "DATABASE.TABLE", or of "TABLE" in `logs`, for other Iceberg readers.
  MetadataLocation FindMetadata(std::string_view table);

  /// Makes another writer's Iceberg table readable as `table`, at the version in `metadata_file`. Nothing is
  /// copied or ever changed. Relative paths in it are taken from the present working folder for good.
  /// Registering a later metadata file of the same table, from the same folder, moves to that version.
  void RegisterTable(std::string_view table, const std::string& metadata_file);

  /// Like RegisterTable(), also for a table that is registered already, but the table and its folder become
  /// the lake's own to change, keep up and drop. Its other writers must have stopped for good. Throws
  /// kUnsupported, with nothing changed, if that would not be safe.
  void AdoptTable(std::string_view table, const std::string& metadata_file);

  /// Registers the files at a location as an external table, or brings such a table up to date.
  ingest::CrawlReport Crawl(const ingest::CrawlRequest& request);

  /// Does whatever upkeep is due. Safe beside ingest and queries.
  upkeep::MaintenanceReport Maintain(const upkeep::MaintenanceRequest& request);
  /// Checks the catalog, the tables' metadata and their files. Changes nothing.
  upkeep::VerificationReport Verify(const upkeep::VerificationRequest& request);
  /// Finds what makes tables slow or large, and the statement that mends each. Changes nothing.
  upkeep::AdviceReport Advise(const upkeep::AdviceRequest& request);
  /// Removes the rows that match a predicate from everything that the lake keeps, or previews that.
  upkeep::ErasureReceipt Erase(const upkeep::ErasureRequest& request);

  /// The newest link of the audit log's hash chain, to keep elsewhere and give to Verify().
  std::string AuditHead();

  /// Empty for the lake's owner.
  const std::string& principal() const { return principal_; }

  /// For Tarn's own libraries, and no part of the stable interface. See lake/state.h.
  class State;
  State& state() const { return *state_; }

 private:
  Lake(std::shared_ptr<State> state, std::string principal);
  void TakeIn(std::string_view table, const std::string& metadata_file, bool adopt);

  std::shared_ptr<State> state_;
  std::string principal_;
};

}  // namespace tarn
