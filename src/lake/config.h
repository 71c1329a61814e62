#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "ingest/definition/source_library.h"
#include "ingest/options.h"
#include "lake/settings/catalog.h"
#include "lake/settings/glue.h"
#include "lake/settings/iceberg.h"
#include "lake/settings/push.h"
#include "lake/settings/schedule.h"
#include "lake/settings/server.h"
#include "lake/settings/watch.h"
#include "query/service.h"
#include "storage/s3_options.h"

namespace tarn::detect {
struct DeliveryOptions;
struct Options;
}  // namespace tarn::detect

namespace tarn::lake {

inline constexpr const char* kCatalogFile = "catalog.db";
/// In the lake's folder while a restore is unfinished.
inline constexpr const char* kRestoringFile = "restoring";

/// What tarn.yml says, with defaults for what it does not.
struct Config {
  std::string location;  ///< An s3:// prefix, or empty for the lake's own folder.
  storage::S3Options s3;
  ingest::Options ingest;
  ingest::SourceLibrary sources;
  query::Options query;
  ServerOptions server;
  CatalogOptions catalog;
  PushOptions push;
  WatchOptions watch;
  ScheduleOptions schedule;
  IcebergOptions iceberg;
  GlueOptions glue;
  std::shared_ptr<const detect::Options> detect;
  std::shared_ptr<const detect::DeliveryOptions> alerts;  ///< Null without that section.
};

/// Reads `folder`/tarn.yml, which need not exist. Throws kInvalidConfig, naming the file and the line.
Config LoadConfig(const std::filesystem::path& folder);

/// The tarn.yml of a new lake: its keys, commented out.
std::string ConfigTemplate();

}  // namespace tarn::lake
