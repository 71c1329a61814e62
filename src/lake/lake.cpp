#include "lake/lake.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <mutex>

#include "base/text.h"
#include "catalog/warehouse.h"
#include "ingest/ingest.h"
#include "ingest/input/input_files.h"
#include "lake/config.h"
#include "storage/s3_path.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileScheme = "file://";
constexpr const char* kCatalogFile = "catalog.db";

std::string WithoutScheme(const std::string& location) {
  return location.starts_with(kFileScheme) ? location.substr(kFileScheme.size()) : location;
}

fs::path Resolve(const fs::path& folder) {
  if (folder.empty()) throw Error(ErrorCode::kUsage, "the lake's path is empty");
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(folder, error), error);
  if (error)
    throw Error(ErrorCode::kStorage, fmt::format("cannot use {}: {}", folder.string(), error.message()));
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

catalog::TableName ParseTableName(std::string_view text) {
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos) return {"logs", std::string(text)};
  return {std::string(text.substr(0, dot)), std::string(text.substr(dot + 1))};
}

/// Ingest quotes a path that fails, so one with credentials in it must not get that far.
void RequireWellFormedS3Paths(const ingest::Request& request) {
  for (const std::string& path : request.paths) {
    if (storage::IsRemote(path)) static_cast<void>(storage::S3Path(path));
  }
}

/// Throws what the ingest would if every path is local and names nothing. Reads no stream and no bucket.
void RequireSomeInput(const ingest::Request& request, const fs::path& scratch) {
  const auto absent = [](const std::string& path) {
    std::error_code ignored;
    return path != "-" && !storage::IsRemote(path) && !fs::exists(WithoutScheme(path), ignored);
  };
  // They may still be patterns that match.
  if (std::ranges::all_of(request.paths, absent)) {
    ingest::FindInputs(*storage::OpenObjectStore({}), request, scratch);
  }
}

}  // namespace

class Lake::State {
 public:
  explicit State(const fs::path& path) : folder(Resolve(path)), config(lake::LoadConfig(folder)) {}

  /// Null while there is no lake.
  const catalog::Warehouse* Find() {
    const std::scoped_lock lock(mutex_);
    if (!warehouse_ && Exists()) Open();
    return warehouse_.get();
  }

  const catalog::Warehouse& FindOrCreate() {
    const std::scoped_lock lock(mutex_);
    if (!warehouse_) {
      if (!Exists()) CreateFolder();
      Open();
    }
    return *warehouse_;
  }

  query::Service& Queries() {
    const std::scoped_lock lock(mutex_);
    if (!queries_) {
      query::Options options = config.query;
      // A lake that is absent or read-only must stay as it is.
      std::error_code error;
      if (Exists()) fs::create_directories(options.scratch_folder, error);
      if (!Exists() || error) options.scratch_folder = query::Options().scratch_folder;
      queries_ =
          std::make_unique<query::Service>(options, query::LakeAccess{folder, [this] { return Find(); }});
    }
    return *queries_;
  }

  /// Only after Find().
  MetadataLocation Locate(const std::string& location) const {
    if (home_ == Here() || !location.starts_with(home_ + "/")) return {.location = WithoutScheme(location)};
    return {.location = WithoutScheme(Here() + location.substr(home_.size())),
            .moved_from = WithoutScheme(home_)};
  }

  const fs::path folder;
  lake::Config config;

 private:
  std::string Here() const { return std::string(kFileScheme) + (folder / "warehouse").string(); }

  bool Exists() const {
    std::error_code error;
    const bool exists = fs::exists(folder / kCatalogFile, error);
    if (error)
      throw Error(ErrorCode::kStorage, fmt::format("cannot read {}: {}", folder.string(), error.message()));
    return exists;
  }

  void CreateFolder() const {
    std::error_code error;
    fs::create_directories(folder / "tmp", error);
    if (error) {
      throw Error(ErrorCode::kStorage,
                  fmt::format("cannot create a lake at {}: {}", folder.string(), error.message()));
    }
    // The text is only comments, so a process that reads part of it loses nothing. Nor does a failure here.
    if (std::FILE* file = std::fopen((folder / "tarn.yml").c_str(), "wx")) {
      static_cast<void>(std::fputs(lake::ConfigTemplate().c_str(), file));
      static_cast<void>(std::fclose(file));
    }
  }

  void Open() {
    const std::shared_ptr<catalog::Catalog> catalog = catalog::OpenSqliteCatalog(folder / kCatalogFile);
    // Iceberg metadata holds absolute locations. A lake writes those of its first home for ever, and the
    // store serves them from wherever the lake is now.
    home_ = catalog->SettleSetting("home", Here());
    storage::StoreOptions options{.s3 = config.s3, .scratch_folder = config.ingest.scratch_folder};
    if (home_ != Here()) {
      options.moved_from = home_;
      options.moved_to = Here();
    }
    warehouse_ = std::make_unique<catalog::Warehouse>(catalog, storage::OpenObjectStore(options),
                                                      config.location.empty() ? home_ : config.location);
  }

  std::mutex mutex_;
  std::string home_;
  std::unique_ptr<catalog::Warehouse> warehouse_;
  std::unique_ptr<query::Service> queries_;
};

Lake::Lake(const fs::path& folder, const LakeOverrides& overrides) : state_(std::make_unique<State>(folder)) {
  if (overrides.ingest_threads) state_->config.ingest.threads = *overrides.ingest_threads;
}

Lake::~Lake() = default;

std::vector<ingest::SourceInfo> Lake::Sources() { return ingest::BuiltInSources(); }

const Limits& Lake::limits() const { return state_->config.query.limits; }

ingest::Summary Lake::Ingest(const ingest::Request& request) {
  // Checked first, so that a slip of the keyboard creates no lake.
  const ingest::SourceDefinition source = ingest::LoadBuiltInSource(request.source);
  RequireWellFormedS3Paths(request);
  if (state_->Find() == nullptr) RequireSomeInput(request, state_->config.ingest.scratch_folder);
  return ingest::Ingest(state_->FindOrCreate(), state_->config.ingest, request, source);
}

query::Session Lake::NewSession() { return query::Session(state_->Queries()); }

MetadataLocation Lake::FindMetadata(std::string_view table) {
  const catalog::Warehouse* warehouse = state_->Find();
  if (warehouse == nullptr) throw query::NoLake(state_->folder);
  const catalog::TableName name = ParseTableName(table);
  const std::optional<catalog::TableRecord> record = warehouse->catalog().FindTable(name);
  if (!record) {
    throw Error(ErrorCode::kNotFound, "there is no table " + name.ToString(),
                Hint{"`tarn sql 'SHOW ALL TABLES'` lists them"});
  }
  return state_->Locate(record->metadata_location);
}

void Lake::RegisterTable(std::string_view table, const std::string& metadata_file) {
  const catalog::TableName name = ParseTableName(table);
  if (EqualsIgnoreCase(name.database, "system"))
    throw Error(ErrorCode::kUsage, "the database `system` is Tarn's own");
  std::string location = metadata_file;
  if (location.find("://") == std::string::npos && !location.starts_with("file:")) {
    if (std::error_code ignored; !fs::is_regular_file(location, ignored)) {
      throw Error(ErrorCode::kNotFound, "there is no file '" + location + "'",
                  Hint{"give one of the table's metadata/*.metadata.json files"});
    }
    location = fs::absolute(location);
  }
  state_->FindOrCreate().Register(name, location, fs::current_path());
}

}  // namespace tarn
