#include "lake/lake.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/warehouse.h"
#include "ingest/definition/source_name.h"
#include "ingest/input/input_files.h"
#include "ingest/mapping/mapper.h"
#include "lake/auto_ingest.h"
#include "lake/guarded_ingest.h"
#include "lake/rights.h"
#include "lake/state.h"
#include "storage/s3_path.h"
#include "upkeep/audit_table.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

using lake::ParseTableName;
using lake::WithoutScheme;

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

catalog::TableName NewcomerName(std::string_view table) {
  catalog::TableName name = ParseTableName(table);
  if (EqualsIgnoreCase(name.database, "system"))
    throw Error(ErrorCode::kUsage, "the database `system` is Tarn's own");
  return name;
}

std::string MetadataFileLocation(const std::string& file) {
  if (file.find("://") != std::string::npos || file.starts_with("file:")) return file;
  if (std::error_code ignored; !fs::is_regular_file(file, ignored)) {
    throw Error(ErrorCode::kNotFound, "there is no file '" + file + "'",
                Hint{"give one of the table's metadata/*.metadata.json files"});
  }
  return fs::absolute(file);
}

}  // namespace

Lake::Lake(const fs::path& folder, const LakeOverrides& overrides) : state_(std::make_shared<State>(folder)) {
  if (overrides.ingest_threads) state_->config.ingest.threads = *overrides.ingest_threads;
}

Lake::Lake(std::shared_ptr<State> state, std::string principal)
    : state_(std::move(state)), principal_(std::move(principal)) {}

Lake::~Lake() = default;

Lake Lake::As(std::string_view principal) const {
  // Or a name that a script failed to fill in would stand for the owner.
  if (principal.empty()) throw Error(ErrorCode::kUsage, "the principal's name is empty");
  if (!principal_.empty())
    throw Error(ErrorCode::kPermissionDenied, "only the lake's owner can act as another");
  return {state_, ToLower(principal)};
}

std::vector<ingest::SourceInfo> Lake::Sources() { return ingest::SourceLibrary().List(); }

std::vector<ingest::SourceInfo> Lake::AllSources() const { return state_->config.sources.List(); }

const Limits& Lake::limits() const { return state_->config.query.limits; }

ingest::Summary Lake::Ingest(const ingest::Request& request) {
  // Checked first, so that a slip of the keyboard creates no lake.
  const bool recognise = ingest::NormalSourceName(request.source) == ingest::kAutoSource;
  const ingest::SourceDefinition source =
      recognise ? ingest::SourceDefinition() : state_->config.sources.Load(request.source);
  RequireWellFormedS3Paths(request);
  if (state_->Find() == nullptr) {
    if (!recognise) static_cast<void>(ingest::Mapper(source, ingest::Mapper::Scope::kAll));
    RequireSomeInput(request, state_->config.ingest.scratch_folder);
  }
  if (recognise) return lake::IngestRecognised(*this, request);
  ingest::Summary summary;
  const std::string statement = fmt::format("{} {}", source.name, fmt::join(request.paths, " "));
  state_->Act(principal_, "ingest", statement.substr(0, limits().sql_size),
              [&](policy::Guard& guard) { summary = lake::GuardedIngest(guard, *state_, request, source); });
  return summary;
}

query::Session Lake::NewSession(const std::string& workgroup) {
  return query::Session(state_->Queries(), {principal_, workgroup});
}

MetadataLocation Lake::FindMetadata(std::string_view table) {
  const catalog::TableName name = ParseTableName(table);
  const catalog::Warehouse& warehouse = state_->Require();
  if (!principal_.empty()) {
    state_->Act(principal_, "metadata location", name.ToString(), [&](policy::Guard& guard) {
      guard.RequireWhole(lake::RequireTable(guard, warehouse, name, policy::Permission::kSelect),
                         "a metadata file");
    });
  }
  if (upkeep::IsAuditTable(name)) upkeep::MoveAudit(warehouse);
  const std::optional<catalog::TableRecord> record = warehouse.catalog().FindTable(name);
  if (!record) throw lake::MissingTable(name);
  if (record->kind != catalog::TableKind::kIceberg)
    throw Error(ErrorCode::kUnsupported,
                name.ToString() + " is not an Iceberg table, so it has no metadata file");
  return state_->Locate(record->metadata_location);
}

void Lake::RegisterTable(std::string_view table, const std::string& metadata_file) {
  TakeIn(table, metadata_file, false);
}

void Lake::AdoptTable(std::string_view table, const std::string& metadata_file) {
  TakeIn(table, metadata_file, true);
}

void Lake::TakeIn(std::string_view table, const std::string& metadata_file, bool adopt) {
  const catalog::TableName name = NewcomerName(table);
  const std::string statement = fmt::format("{} {}", name.ToString(), metadata_file);
  state_->Act(principal_, adopt ? "adopt table" : "register table", statement, [&](policy::Guard& guard) {
    lake::RequireRightToDefine(guard, state_->Find(), name, metadata_file);
    const std::string location = MetadataFileLocation(metadata_file);
    const catalog::Warehouse& warehouse = state_->FindOrCreate();
    state_->RecordStart(guard);
    const auto lease = warehouse.catalog().leases().Take();
    (warehouse.*(adopt ? &catalog::Warehouse::Adopt : &catalog::Warehouse::Register))(
        name, location, fs::current_path(), lake::RegistrarOf(guard, state_->Find()));
  });
}

}  // namespace tarn
