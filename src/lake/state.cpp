#include "lake/state.h"

#include <fmt/format.h>

#include <cstdio>

#include "lake/shared_catalog.h"
#include "storage/durable_folder.h"
#include "storage/s3_store.h"
#include "upkeep/audit_table.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

using lake::kCatalogFile;

constexpr std::string_view kFileScheme = "file://";

fs::path Resolve(const fs::path& folder) {
  if (folder.empty()) throw Error(ErrorCode::kUsage, "the lake's path is empty");
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(folder, error), error);
  if (error)
    throw Error(ErrorCode::kStorage, fmt::format("cannot use {}: {}", folder.string(), error.message()));
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

}  // namespace

std::string lake::WithoutScheme(const std::string& location) {
  return location.starts_with(kFileScheme) ? location.substr(kFileScheme.size()) : location;
}

catalog::TableName lake::ParseTableName(std::string_view text) {
  const std::size_t dot = text.find('.');
  if (dot == std::string_view::npos) return {"logs", std::string(text)};
  return {std::string(text.substr(0, dot)), std::string(text.substr(dot + 1))};
}

Lake::State::State(const fs::path& path) : folder(Resolve(path)), config(lake::LoadConfig(folder)) {
  if (std::error_code absent; fs::is_regular_file(folder / lake::kRestoringFile, absent)) {
    throw Error(ErrorCode::kCatalog, fmt::format("{} is only partly restored", folder.string()),
                Hint{"run `tarn restore` again"});
  }
}

const catalog::Warehouse* Lake::State::Find() {
  const std::scoped_lock lock(mutex_);
  if (!warehouse_ && Exists()) Open(/*create=*/false);
  return warehouse_.get();
}

const catalog::Warehouse& Lake::State::FindOrCreate() {
  const std::scoped_lock lock(mutex_);
  if (!warehouse_) {
    if (!Exists()) CreateFolder();
    Open(/*create=*/true);
  }
  return *warehouse_;
}

query::Service& Lake::State::Queries() {
  const std::scoped_lock lock(mutex_);
  if (!queries_) {
    // Beside the engine, which takes as long to start.
    const auto s3 = config.location.empty() ? std::future<void>() : storage::PrepareS3();
    query::Options options = config.query;
    // A lake that is absent or read-only must stay as it is.
    std::error_code error;
    if (Exists()) fs::create_directories(options.scratch_folder, error);
    if (!Exists() || error) options.scratch_folder = query::Options().scratch_folder;
    queries_ = std::make_unique<query::Service>(
        options, query::LakeAccess{folder, [this] { return Find(); }, [this] { FindOrCreate(); }});
    if (s3.valid()) s3.wait();
  }
  return *queries_;
}

void Lake::State::Act(const std::string& principal, const std::string& action, const std::string& statement,
                      const std::function<void(policy::Guard&)>& work) {
  policy::Activity activity(principal, action, statement);
  const auto record = [&](const Error* failure) {
    try {
      const catalog::Warehouse* warehouse = Find();
      if (warehouse == nullptr) return;
      activity.End(warehouse->catalog(), failure);
      if (activity.completed_batch()) upkeep::MoveAudit(*warehouse);
    } catch (const Error&) {
      // A change stays made, and was recorded as it started.
      if (failure == nullptr && !activity.started() && !principal.empty()) throw;
    }
  };
  try {
    policy::Guard guard({Find(), folder}, principal, activity);
    guard.RequireEntry();
    work(guard);
  } catch (const Error& error) {
    record(&error);
    throw;
  }
  record(nullptr);
}

void Lake::State::RecordStart(policy::Guard& guard) {
  if (const catalog::Warehouse* warehouse = Find()) guard.activity().Start(warehouse->catalog());
}

void Lake::State::RequireAdministrator(const std::string& principal, const std::string& action) {
  if (principal.empty()) return;
  Act(principal, action, "",
      [&](policy::Guard& guard) { guard.RequireAdministrator("run `tarn " + action + "`"); });
}

MetadataLocation Lake::State::Locate(const std::string& location) const {
  if (home_ == here_ || !location.starts_with(home_ + "/"))
    return {.location = lake::WithoutScheme(location)};
  return {.location = lake::WithoutScheme(here_ + location.substr(home_.size())),
          .moved_from = lake::WithoutScheme(home_)};
}

bool Lake::State::Exists() const {
  // The folder has tarn.yml, and only the server knows more.
  if (config.catalog.postgres) return true;
  std::error_code error;
  const bool exists = fs::exists(folder / kCatalogFile, error);
  if (error)
    throw Error(ErrorCode::kStorage, fmt::format("cannot read {}: {}", folder.string(), error.message()));
  return exists;
}

void Lake::State::CreateFolder() const {
  std::error_code error;
  fs::create_directories(folder / "tmp", error);
  if (error) {
    throw Error(ErrorCode::kStorage,
                fmt::format("cannot create a lake at {}: {}", folder.string(), error.message()));
  }
  storage::SyncFolder(folder);
  // The text is only comments, so a process that reads part of it loses nothing. Nor does a failure here.
  if (std::FILE* file = std::fopen((folder / "tarn.yml").c_str(), "wx")) {
    static_cast<void>(std::fputs(lake::ConfigTemplate().c_str(), file));
    static_cast<void>(std::fclose(file));
  }
}

void Lake::State::Open(bool create) {
  std::shared_ptr<catalog::Catalog> catalog;
  if (config.catalog.postgres) {
    lake::SharedCatalog shared = lake::OpenSharedCatalog(
        folder, config, create ? catalog::IfAbsent::kCreate : catalog::IfAbsent::kReturnNull);
    if (!shared.catalog) return;
    catalog = std::move(shared.catalog);
    here_ = std::move(shared.warehouse);
  } else {
    catalog = catalog::OpenSqliteCatalog(folder / kCatalogFile);
    here_ = lake::WarehouseIn(folder);
  }
  // Iceberg metadata holds absolute locations. A lake writes those of its first home for ever, and the
  // store serves them from wherever the lake is now.
  home_ = catalog->SettleSetting("home", here_);
  storage::StoreOptions options{.s3 = config.s3, .scratch_folder = config.ingest.scratch_folder};
  if (home_ != here_) {
    options.moved_from = home_;
    options.moved_to = here_;
  }
  warehouse_ = std::make_unique<catalog::Warehouse>(catalog, storage::OpenObjectStore(options),
                                                    config.location.empty() ? home_ : config.location);
  warehouse_->SetSourcesFolder(config.sources.folder());
  glue_ = lake::FollowCommits(*warehouse_, config);
}

const catalog::Warehouse& Lake::State::Require() {
  const catalog::Warehouse* warehouse = Find();
  if (warehouse == nullptr) throw query::NoLake(folder);
  return *warehouse;
}

}  // namespace tarn
