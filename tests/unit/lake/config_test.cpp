#include "lake/config.h"

#include <gtest/gtest.h>

#include <regex>

#include "support/errors.h"
#include "support/temp_dir.h"

namespace tarn::lake {
namespace {

using testing::Fails;
using testing::TempDir;

TEST(Config, ReadsEveryKey) {
  const TempDir dir;
  dir.Write("tarn.yml", R"(
storage:
  location: s3://bucket/lake/
  s3: {endpoint: "http://127.0.0.1:1", region: r, path_style: False, encryption: sse-kms, kms_key_id: k, max_attempts: 2}
ingest: {memory: 2GB, threads: 3, commit_every: 4 KiB, scratch_folder: spill}
tables: {partition: day, target_file_size: 5MB, compression: NONE}
limits: {record_size: 6MB, json_depth: 7, sql_size: 8}
query: {memory: 9GB, threads: 10, price_per_terabyte: 6.75}
federation:
  Pg: {type: PostgreSQL, host: h, port: 1, database: d, user: u, password_variable: V, password_file: p, service: s,
       sslmode: require, sslrootcert: system, sslcert: /c, sslkey: /k, timeout: 11}
  lite: {type: sqlite, path: a.db}
)");
  const Config config = LoadConfig(dir.path());
  EXPECT_EQ(config.location, "s3://bucket/lake");
  const storage::S3Options& s3 = config.s3;
  EXPECT_EQ(std::tie(s3.endpoint, s3.region, s3.path_style, s3.encryption, s3.kms_key_id, s3.max_attempts),
            std::make_tuple("http://127.0.0.1:1", "r", false, "sse-kms", "k", 2));
  const ingest::Options& ingest = config.ingest;
  EXPECT_EQ(std::tie(ingest.memory, ingest.threads, ingest.commit_every, ingest.scratch_folder),
            std::make_tuple(2 * kGiB, 3U, 4 * kKiB, dir.path() / "spill"));
  EXPECT_EQ(
      std::tie(ingest.tables.daily_partitions, ingest.tables.target_file_size, ingest.tables.compression),
      std::make_tuple(true, 5 * kMiB, "none"));
  EXPECT_EQ(std::tie(ingest.limits.record_size, ingest.limits.json_depth, config.query.limits.sql_size),
            std::make_tuple(6 * kMiB, 7U, 8U));
  EXPECT_EQ(std::tie(config.query.memory, config.query.threads), std::make_tuple(9 * kGiB, 10U));
  EXPECT_EQ(config.query.price_per_terabyte, 6.75);
  const query::FederatedServer& pg = config.query.servers.at("pg");
  EXPECT_EQ(pg.libpq, (std::map<std::string, std::string>{{"host", "h"},
                                                          {"port", "1"},
                                                          {"dbname", "d"},
                                                          {"user", "u"},
                                                          {"passfile", dir.path() / "p"},
                                                          {"service", "s"},
                                                          {"sslmode", "require"},
                                                          {"sslrootcert", "system"},
                                                          {"sslcert", "/c"},
                                                          {"sslkey", "/k"}}));
  EXPECT_EQ(std::tie(pg.password_variable, pg.timeout_seconds), std::make_tuple("V", 11));
  EXPECT_EQ(config.query.servers.at("lite").file, dir.path() / "a.db");
}

TEST(Config, TheTemplateSetsNothingAndStatesTheDefaults) {
  const TempDir dir;
  dir.Write("tarn.yml", ConfigTemplate());
  const Config defaults = LoadConfig(dir.path());
  EXPECT_EQ(defaults.location, "");

  dir.Write("tarn.yml", std::regex_replace(ConfigTemplate(), std::regex("\n#"), "\n"));
  const Config stated = LoadConfig(dir.path());
  EXPECT_EQ(stated.location, "s3://bucket/prefix");
  const auto values = [](const Config& c) {
    return std::tie(c.s3.max_attempts, c.ingest.memory, c.ingest.threads, c.ingest.commit_every,
                    c.ingest.scratch_folder, c.ingest.tables.daily_partitions,
                    c.ingest.tables.target_file_size, c.ingest.tables.compression,
                    c.ingest.limits.record_size, c.ingest.limits.json_depth, c.ingest.limits.sql_size,
                    c.query.threads, c.query.price_per_terabyte);
  };
  EXPECT_EQ(values(stated), values(defaults));
}

TEST(Config, AMistakeIsReportedWithItsLineAndAHint) {
  struct Case {
    std::string yaml, message, hint;
  };
  for (const Case& mistake : std::vector<Case>{
           {"ingest:\n  threads: 1\n  memroy: 1GB", "tarn.yml:3: unknown key ingest.memroy", "memory"},
           {"\nthreads: 1", "tarn.yml:2: unknown key threads", "ingest"},
           {"query:\n  memory: lots", "tarn.yml:2: query.memory", "512MB"},
           {"query:\n  memory: 512", "tarn.yml:2: query.memory", "at least 1 MiB"},
           {"query:\n  memory:", "tarn.yml:2: query.memory", "size"},
           {"query:\n  threads: -1", "tarn.yml:2: query.threads", "whole number"},
           {"query:\n  threads: [1]", "tarn.yml:2: query.threads", "whole number"},
           {"query:\n  price_per_terabyte: -1", "tarn.yml:2: query.price_per_terabyte", "not negative"},
           {"query:\n  price_per_terabyte: inf", "tarn.yml:2: query.price_per_terabyte", "dollars"},
           {"federation:\n  a: {host: h}", "tarn.yml:2: federation.a", "type: postgresql"},
           {"federation:\n  a: postgresql://u:p@h", "tarn.yml:2: federation.a", "type: postgresql"},
           {"federation:\n  a: {type: sqlite}", "tarn.yml:2: a SQLite server needs a path", "path"},
           {"federation:\n  a: {type: sqlite, host: h}", "unknown key federation.a.host", "path"},
           {"federation:\n  a: {type: postgresql, password: p}", "no passwords", "password_variable"},
           {"federation:\n  a: {type: postgresql, host: 'postgresql://u:p@h'}", "federation.a.host", "URL"},
           {"federation:\n  a: {type: postgresql}\n  A: {}", "federation.a is given twice", "rename"},
           {"tables: {partition: week}", "tarn.yml:1: tables.partition", "hour, day"},
           {"tables: day", "tarn.yml:1: tables", "partition"},
           {"storage: {location: /data}", "tarn.yml:1: storage.location", "s3://"},
           {"storage: {location: 's3://'}", "tarn.yml:1: storage.location", "s3://"},
           {"storage:\n  s3: {kms_key_id: k}", "tarn.yml:2: storage.s3.kms_key_id", "sse-kms"},
           {"query: {}\nquery: {}", "tarn.yml:2: query is given twice", "merge"},
           {"query:\n  a: 1\n b: 2", "tarn.yml:3: not valid YAML", "indent"},
           {"query: {}\n---\ningest: {}", "tarn.yml:3: not valid YAML", "indent"},
           {"- query", "tarn.yml:1: the file", "storage"},
       }) {
    const TempDir dir;
    dir.Write("tarn.yml", mistake.yaml);
    const auto load = [&] { LoadConfig(dir.path()); };
    EXPECT_THAT(load, Fails(ErrorCode::kInvalidConfig, mistake.message));
    EXPECT_THAT(load, ::testing::Throws<Error>(
                          ::testing::Property(&Error::hint, ::testing::HasSubstr(mistake.hint))));
  }
}

}  // namespace
}  // namespace tarn::lake
