#include "lake/config.h"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <fstream>
#include <vector>

#include "ingest/definition/yaml_size.h"
#include "lake/setting.h"
#include "lake/settings/alerts.h"
#include "lake/settings/detect.h"
#include "lake/settings/postgres.h"
#include "lake/settings/trino.h"

namespace tarn::lake {
namespace {

constexpr std::size_t kMostThreads = 1024;
constexpr std::size_t kLongestTimeout = 3600;

std::string ReadLocation(const Setting& setting) {
  constexpr std::string_view kScheme = "s3://";
  std::string location = setting.Text();
  while (location.ends_with('/')) location.pop_back();
  if (!location.starts_with(kScheme) || location[kScheme.size()] == '/') {
    setting.Expected(
        "s3://BUCKET or s3://BUCKET/PREFIX; leave it out to keep the tables in the lake's folder");
  }
  return location;
}

void ReadS3(const Setting& section, storage::S3Options& s3) {
  section.Section({
      {"endpoint", [&](const Setting& s) { s3.endpoint = s.Text(); }},
      {"region", [&](const Setting& s) { s3.region = s.Text(); }},
      {"path_style", [&](const Setting& s) { s3.path_style = s.Flag(); }},
      {"encryption", [&](const Setting& s) { s3.encryption = s.Choice({"sse-s3", "sse-kms"}); }},
      {"kms_key_id", [&](const Setting& s) { s3.kms_key_id = s.Text(); }},
      {"max_attempts", [&](const Setting& s) { s3.max_attempts = static_cast<int>(s.Number(1, 100)); }},
  });
  if (!s3.kms_key_id.empty() && s3.encryption != "sse-kms") {
    section.Fail("storage.s3.kms_key_id would not be used", "add `encryption: sse-kms` beside it");
  }
}

void ReadStorage(const Setting& section, Config& config) {
  section.Section({
      {"location", [&](const Setting& s) { config.location = ReadLocation(s); }},
      {"s3", [&](const Setting& s) { ReadS3(s, config.s3); }},
  });
}

void ReadIngest(const Setting& section, const std::filesystem::path& folder, ingest::Options& ingest) {
  section.Section({
      {"memory", [&](const Setting& s) { ingest.memory = s.Size(kMiB); }},
      {"threads", [&](const Setting& s) { ingest.threads = s.Number(0, kMostThreads); }},
      {"commit_every", [&](const Setting& s) { ingest.commit_every = s.Size(1); }},
      {"scratch_folder", [&](const Setting& s) { ingest.scratch_folder = folder / s.Text(); }},
  });
}

void ReadTables(const Setting& section, ingest::TableOptions& tables) {
  section.Section({
      {"partition", [&](const Setting& s) { tables.daily_partitions = s.Choice({"hour", "day"}) == "day"; }},
      {"target_file_size", [&](const Setting& s) { tables.target_file_size = s.Size(kKiB); }},
      {"compression",
       [&](const Setting& s) { tables.compression = s.Choice({"zstd", "snappy", "gzip", "none"}); }},
  });
}

void ReadLimits(const Setting& section, Config& config) {
  Limits& limits = config.ingest.limits;
  section.Section({
      {"record_size", [&](const Setting& s) { limits.record_size = s.Size(1); }},
      {"json_depth", [&](const Setting& s) { limits.json_depth = s.Number(1, 4096); }},
      {"sql_size", [&](const Setting& s) { limits.sql_size = s.Size(1); }},
      {"http_body", [&](const Setting& s) { config.server.http_body = s.Size(1); }},
  });
}

void ReadQuery(const Setting& section, query::Options& query) {
  section.Section({
      {"memory", [&](const Setting& s) { query.memory = s.Size(kMiB); }},
      {"threads", [&](const Setting& s) { query.threads = s.Number(0, kMostThreads); }},
      {"metadata_cache", [&](const Setting& s) { query.metadata_cache = s.Size(0); }},
      {"price_per_terabyte", [&](const Setting& s) { query.price_per_terabyte = s.Dollars(); }},
  });
}

void ReadPostgres(const Setting& section, const std::filesystem::path& folder,
                  query::FederatedServer& server) {
  const auto timeout = [&](const Setting& s) {
    server.timeout_seconds = static_cast<int>(s.Number(1, kLongestTimeout));
  };
  ReadPostgresSection(section, folder, server.libpq, server.password_variable, {{"timeout", timeout}});
}

void ReadSqlite(const Setting& section, const std::filesystem::path& folder, query::FederatedServer& server) {
  server.kind = query::FederatedServer::Kind::kSqlite;
  server.catalog_file = folder / kCatalogFile;
  section.Section({
      {"type", [](const Setting&) {}},
      {"path", [&](const Setting& s) { server.file = folder / s.Text(); }},
      {"timeout",
       [&](const Setting& s) { server.timeout_seconds = static_cast<int>(s.Number(1, kLongestTimeout)); }},
  });
  if (server.file.empty()) section.Fail("a SQLite server needs a path", "add `path: FILE` to it");
}

void ReadFederation(const Setting& section, const std::filesystem::path& folder,
                    query::FederatedServers& servers) {
  section.Entries([&](const std::string& name, const Setting& server) {
    const std::string type = server.Peek("type");
    if (type == "postgresql" || type == "postgres") {
      ReadPostgres(server, folder, servers[name]);
    } else if (type == "sqlite") {
      ReadSqlite(server, folder, servers[name]);
    } else {
      server.Expected("a section with `type: postgresql` or `type: sqlite`");
    }
  });
}

YAML::Node ReadYaml(const std::filesystem::path& file) {
  std::error_code error;
  if (std::filesystem::status(file, error).type() == std::filesystem::file_type::not_found) return {};
  std::ifstream stream(file);
  if (!stream || std::filesystem::is_directory(file, error)) {
    throw Error(ErrorCode::kInvalidConfig, "cannot read " + file.string(), Hint{"check its permissions"});
  }
  try {
    const std::string text(std::istreambuf_iterator<char>(stream), {});
    ingest::MeasureYaml(text);
    const std::vector<YAML::Node> documents = YAML::LoadAll(text);
    if (documents.size() > 1) throw YAML::Exception(documents[1].Mark(), "a second document, after ---");
    return documents.empty() ? YAML::Node() : documents[0];
  } catch (const YAML::Exception& exception) {
    throw Error(
        ErrorCode::kInvalidConfig,
        fmt::format("{}:{}: not valid YAML: {}", file.string(), exception.mark.line + 1, exception.msg),
        Hint{"indent with spaces, and put a space after each colon"});
  }
}

}  // namespace

Config LoadConfig(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / "tarn.yml";
  Config config;
  config.sources = ingest::SourceLibrary::OfLake(folder);
  config.detect = DefaultDetect(folder);
  config.ingest.scratch_folder = config.query.scratch_folder = folder / "tmp";
  const YAML::Node root = ReadYaml(file);
  if (root.IsNull()) return config;
  Setting(file, "", root.Mark().line + 1, root)
      .Section({
          {"storage", [&](const Setting& s) { ReadStorage(s, config); }},
          {"ingest", [&](const Setting& s) { ReadIngest(s, folder, config.ingest); }},
          {"tables", [&](const Setting& s) { ReadTables(s, config.ingest.tables); }},
          {"limits", [&](const Setting& s) { ReadLimits(s, config); }},
          {"query", [&](const Setting& s) { ReadQuery(s, config.query); }},
          {"federation", [&](const Setting& s) { ReadFederation(s, folder, config.query.servers); }},
          {"server", [&](const Setting& s) { ReadServer(s, folder, config.server); }},
          {"catalog", [&](const Setting& s) { config.catalog = ReadCatalog(s, folder); }},
          {"push", [&](const Setting& s) { config.push = ReadPush(s, folder); }},
          {"watch", [&](const Setting& s) { config.watch = ReadWatch(s, folder); }},
          {"schedule", [&](const Setting& s) { config.schedule = ReadSchedule(s, folder); }},
          {"iceberg", [&](const Setting& s) { config.iceberg = ReadIceberg(s, folder); }},
          {"glue", [&](const Setting& s) { config.glue = ReadGlue(s, folder); }},
          {"detect", [&](const Setting& s) { config.detect = ReadDetect(s, folder); }},
          {"alerts", [&](const Setting& s) { config.alerts = ReadDelivery(s, folder); }},
          {"trino", [&](const Setting& s) { config.query.trino = ReadTrino(s, folder); }},
      });
  config.query.limits = config.ingest.limits;
  return config;
}

std::string ConfigTemplate() {
  return R"(## This lake's settings. To change one, remove the # before it and before its section.
## The values are the defaults, except where marked as an example.

#storage:
#  location: s3://bucket/prefix       # Example. Where new tables go; without it, warehouse/ here.
#  s3:                                # Credentials come from the standard AWS chain.
#    endpoint: http://127.0.0.1:9000  # Example. For a store other than AWS.
#    region: us-east-1                # Example.
#    path_style: true                 # By default, true with an endpoint.
#    encryption: sse-kms              # Example. Or sse-s3.
#    kms_key_id: alias/lake           # Example.
#    max_attempts: 5

#ingest:
#  memory: 1GB
#  threads: 0                         # 0 is one a core.
#  commit_every: 16GB                 # Of logs, after decompression.
#  scratch_folder: tmp

#tables:                              # For tables that do not exist yet.
#  partition: hour                    # Or day.
#  target_file_size: 128MB
#  compression: zstd                  # Or snappy, gzip, none.

#limits:
#  record_size: 16MB
#  json_depth: 256
#  sql_size: 1MB
#  http_body: 256MB

#query:
#  memory: 4GB                        # Example. Without it, 80% of the machine's.
#  threads: 0
#  metadata_cache: 64MB               # For the manifests and footers of tables on S3.
#  price_per_terabyte: 5              # In dollars, for the cost that statistics show.

#federation:                          # Other databases, for CREATE FOREIGN TABLE ... SERVER name.
#  cmdb:                              # Example.
#    type: postgresql
#    host: db.example.com
#    database: cmdb
#    user: tarn
#    password_variable: CMDB_PASSWORD # The environment variable that holds it.
#    sslmode: verify-full
#  assets:                            # Example.
#    type: sqlite
#    path: assets.db

#server:                              # For `tarn serve`.
#  listen: 127.0.0.1:8181
#  tls:                               # Example.
#    certificate: server.pem
#    private_key: server.key

#watch:                               # Example. Where a server looks for new logs.
#  - {source: aws_vpcflow, path: /var/log/flows}

#schedule:
#  upkeep: 1h

#detect:                              # Live detection.
#  rules: [rules]                     # Files and folders. Those that are named here must exist.
#  keep_history: 5d                   # How long VACUUM spares the commits that a detector has not seen.
#  silence:
#    sources: {aws_cloudtrail: 30min} # Example. Raises an alert when nothing arrives for so long.

#alerts:
#  destinations:                      # Where new alerts are sent.
#    soc:                             # Example.
#      type: slack                    # Or webhook, sns.
#      url_variable: SLACK_URL        # The environment variable that holds it.
#      min_level: high

## docs/configuration.md leads to the other sections: catalog, push, iceberg, trino and glue.
)";
}

}  // namespace tarn::lake
