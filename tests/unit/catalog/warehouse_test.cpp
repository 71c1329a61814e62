#include "catalog/warehouse.h"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <iostream>

#include "catalog/new_table.h"
#include "catalog/sqlite.h"
#include "iceberg/change_metadata.h"
#include "iceberg/history_update.h"
#include "support/errors.h"
#include "support/test_table.h"

namespace tarn::catalog {
namespace {

using iceberg::AppendFiles;
using ::testing::ElementsAre;
using testing::Fails;
using testing::HourFile;
using ::testing::IsEmpty;

const TableName kEvents{"logs", "events"};
const TableName kQuarantine{"system", "quarantine"};

TableDefinition Definition(iceberg::Properties properties = {}) {
  return {testing::EventSchema(), testing::HourlySpec(), std::move(properties)};
}

/// A real catalog with a place to stage a race or a fault at each step that matters.
struct HookedCatalog final : Catalog {
  explicit HookedCatalog(const std::filesystem::path& file) : real(OpenSqliteCatalog(file)) {}

  std::string SettleSetting(const std::string& key, const std::string& value) override {
    return real->SettleSetting(key, value);
  }
  std::optional<std::string> FindSetting(const std::string& key) override { return real->FindSetting(key); }
  void StoreSetting(const std::string& key, const std::optional<std::string>& value) override {
    real->StoreSetting(key, value);
  }
  std::optional<std::string> FindCheckpoint(const std::string& table_uuid, const std::string& key) override {
    return real->FindCheckpoint(table_uuid, key);
  }
  void ForgetCheckpoints(const std::string& key_start, Micros before) override {
    real->ForgetCheckpoints(key_start, before);
  }
  std::vector<Arrival> ListArrivals(const std::string& uuid) override { return real->ListArrivals(uuid); }
  bool CreateDatabase(const DatabaseRecord& database, const std::string& creator) override {
    return real->CreateDatabase(database, creator);
  }
  bool OverlapsAnyTable(const std::string& location, const std::string& except_uuid) override {
    return real->OverlapsAnyTable(location, except_uuid);
  }
  std::optional<TableRecord> FindTableByUuid(const std::string& uuid) override {
    return real->FindTableByUuid(uuid);
  }
  FactStore& facts() override { return real->facts(); }
  AuditStore& audit() override { return real->audit(); }
  bool read_only() override { return real->read_only(); }
  bool Scrub() override { return real->Scrub(); }
  std::optional<DatabaseRecord> FindDatabase(const std::string& name) override {
    return real->FindDatabase(name);
  }
  bool AlterDatabase(const std::string& name, const std::function<void(DatabaseRecord&)>& change) override {
    return real->AlterDatabase(name, change);
  }
  bool DropDatabase(const std::string& name) override { return real->DropDatabase(name); }
  void SetLocator(std::function<std::string(const std::string&)> locate) override {
    real->SetLocator(locate);
  }
  void CheckLocation(const TableRecord& table) override { real->CheckLocation(table); }
  std::int64_t CountRollbacks() override { return real->CountRollbacks(); }
  Leases& leases() override { return real->leases(); }
  Integrity CheckIntegrity() override { return real->CheckIntegrity(); }
  bool Redefine(const TableRecord& next, const std::string& expected) override {
    return real->Redefine(next, expected);
  }
  bool Reregister(const TableRecord& next, const std::string& expected) override {
    return real->Reregister(next, expected);
  }
  bool RenameTable(const std::string& uuid, const TableName& name) override {
    return real->RenameTable(uuid, name);
  }
  bool DropTable(const std::string& uuid) override { return real->DropTable(uuid); }
  ExternalPartitions& partitions() override { return real->partitions(); }
  std::vector<std::string> ListDatabases() override { return real->ListDatabases(); }
  bool CreateTable(const TableRecord& table) override { return real->CreateTable(table); }
  std::vector<TableRecord> ListTables(const std::string& database) override {
    return real->ListTables(database);
  }
  std::vector<LedgerMark> FindMarks(const std::string& uuid, const std::string& head) override {
    return real->FindMarks(uuid, head);
  }
  bool HasSeen(const std::string& uuid, const SeenObject& object) override {
    return real->HasSeen(uuid, object);
  }

  std::optional<TableRecord> FindTable(const TableName& name) override {
    auto record = real->FindTable(name);
    RunOnce(after_find);
    return record;
  }
  SwapResult Swap(const std::vector<PointerSwap>& swaps, const LedgerUpdate& ledger) override {
    RunOnce(before_swap);
    const SwapResult result = real->Swap(swaps, ledger);
    RunOnce(after_swap);
    return result;
  }
  static void RunOnce(std::function<void()>& hook) {
    if (hook) std::exchange(hook, nullptr)();
  }

  std::unique_ptr<Catalog> real;
  std::function<void()> after_find;
  std::function<void()> before_swap;
  std::function<void()> after_swap;
};

class WarehouseTest : public ::testing::Test {
 protected:
  /// Writes a data file of this name into each table, and commits them with the input `input`.
  bool Ingest(const std::string& name, const std::string& input,
              const std::vector<TableName>& tables = {kEvents}) {
    std::vector<std::unique_ptr<AppendFiles>> appends;
    std::vector<TableChange> changes;
    LedgerUpdate ledger{.entries = {{{input, 1}}}};
    for (const TableName& table : tables) {
      const iceberg::TableMetadata metadata =
          warehouse_.LoadOrCreate(table, Definition(properties_)).metadata;
      appends.push_back(std::make_unique<AppendFiles>(*store_, metadata));
      appends.back()->Add(HourFile(dir_.Write(metadata.location + "/data/" + name, "x"), 1));
      changes.push_back({table, appends.back().get()});
      if (ledger.table_uuid.empty()) ledger.table_uuid = metadata.uuid;
    }
    return warehouse_.Commit(changes, ledger);
  }

  /// The names of the table's data files, each of which must exist.
  std::vector<std::string> Files(const TableName& table = kEvents) const {
    std::vector<std::string> names = testing::PlannedFiles(*store_, warehouse_.Load(table).value().metadata);
    for (std::string& name : names) {
      EXPECT_TRUE(store_->Stat(name)) << name;
      name = std::filesystem::path(name).filename();
    }
    return names;
  }

  std::size_t StoredFiles() const { return store_->List(dir_.path() / "tables").size(); }

  testing::TempDir dir_;
  iceberg::Properties properties_;
  std::shared_ptr<HookedCatalog> catalog_ = std::make_shared<HookedCatalog>(dir_.path() / "catalog.db");
  std::shared_ptr<storage::ObjectStore> store_ = storage::OpenObjectStore();
  Warehouse warehouse_{catalog_, store_, dir_.path() / "tables/"};
};

// A commit leaves a data file, a manifest, a manifest list and a metadata file.
constexpr std::size_t kFilesPerCommit = 4;

TEST_F(WarehouseTest, RacingCreatorsGetOneTable) {
  std::string winner;
  catalog_->after_find = [&] {
    winner = warehouse_.LoadOrCreate({"LOGS", "Events"}, Definition()).metadata.uuid;
  };
  const iceberg::TableMetadata table = warehouse_.LoadOrCreate(kEvents, Definition()).metadata;
  EXPECT_EQ(table.uuid, winner);
  EXPECT_EQ(table.location, (dir_.path() / "tables/logs/events").string());
  EXPECT_EQ(StoredFiles(), 1);
}

TEST_F(WarehouseTest, OfTwoCreatorsThatFoundAFolderFreeOneGetsIt) {
  catalog_->CreateDatabase({"logs"}, "");
  TableDefinition outer = Definition();
  outer.location = dir_.path() / "tables/shared";
  TableDefinition inner = Definition();
  inner.location = outer.location + "/inner";
  {
    NewTable loser(warehouse_, {"logs", "a"}, outer);
    NewTable winner(warehouse_, {"logs", "b"}, inner);
    EXPECT_TRUE(winner.Publish());
    EXPECT_THAT([&] { loser.Publish(); }, Fails(ErrorCode::kAlreadyExists, "overlaps that of logs.b"));
  }
  EXPECT_EQ(StoredFiles(), 1);
  TableRecord external{
      .name = {"logs", "e"}, .uuid = "e", .kind = TableKind::kExternal, .location = "s3://b/e"};
  ASSERT_TRUE(catalog_->CreateTable(external));
  external.location = outer.location;
  EXPECT_THAT([&] { catalog_->Redefine(external, ""); }, Fails(ErrorCode::kAlreadyExists, "overlaps"));
}

TEST_F(WarehouseTest, WhatWasSkippedBeforeARollbackIsNotRecordedAfterIt) {
  ASSERT_TRUE(Ingest("kept", "first") && Ingest("undone", "second"));
  const iceberg::TableMetadata table = warehouse_.Load(kEvents).value().metadata;
  const SeenObject copy{"s3://bucket/copy-of-second"};
  const LedgerUpdate skipped{
      .table_uuid = table.uuid, .objects = {copy}, .rollbacks_seen = catalog_->CountRollbacks()};
  ASSERT_TRUE(warehouse_.Commit({}, skipped));

  iceberg::ChangeMetadata rollback(
      *store_, [&](auto& next) { return iceberg::RollBack(next, table.snapshots[0].id); });
  ASSERT_TRUE(warehouse_.Commit({{kEvents, &rollback, table.snapshots[0].sequence_number}}));
  EXPECT_FALSE(warehouse_.Commit({}, skipped));
  EXPECT_FALSE(catalog_->HasSeen(table.uuid, copy));
  EXPECT_FALSE(Ingest("doubled", "first"));
  EXPECT_TRUE(Ingest("retaken", "second"));
  EXPECT_THAT(Files(), ElementsAre("kept", "retaken"));
}

TEST_F(WarehouseTest, ANameCannotLeadOutOfTheWarehouse) {
  for (const char* name : {"", "..", "a/b", "a#b", "a\nb"}) {
    EXPECT_THAT([&] { warehouse_.LoadOrCreate({name, "t"}, Definition()); },
                Fails(ErrorCode::kUsage, "cannot name"));
    EXPECT_THAT([&] { warehouse_.LoadOrCreate({"d", name}, Definition()); },
                Fails(ErrorCode::kUsage, "cannot name"));
  }
  EXPECT_THAT(catalog_->ListDatabases(), IsEmpty());
}

TEST_F(WarehouseTest, ALostRaceIsRebasedOnEveryTable) {
  catalog_->before_swap = [&] { ASSERT_TRUE(Ingest("rival", "other", {kQuarantine})); };
  EXPECT_TRUE(Ingest("mine", "input", {kEvents, kQuarantine}));
  EXPECT_THAT(Files(), ElementsAre("mine"));
  EXPECT_THAT(Files(kQuarantine), ElementsAre("mine", "rival"));
  EXPECT_EQ(StoredFiles(), 2 + (3 * kFilesPerCommit));
}

TEST_F(WarehouseTest, AnInputThatAnotherTookIsNotStoredTwice) {
  catalog_->before_swap = [&] { ASSERT_TRUE(Ingest("rival", "input")); };
  EXPECT_FALSE(Ingest("mine", "input"));
  EXPECT_THAT(Files(), ElementsAre("rival"));
  EXPECT_EQ(StoredFiles(), 1 + kFilesPerCommit);
}

TEST_F(WarehouseTest, GivesUpAfterTheLastRetry) {
  properties_ = {{"commit.retry.num-retries", "0"}};
  catalog_->before_swap = [&] { ASSERT_TRUE(Ingest("rival", "other")); };
  EXPECT_THAT([&] { Ingest("mine", "input"); }, Fails(ErrorCode::kCommitConflict, "logs.events"));
  EXPECT_EQ(StoredFiles(), 1 + kFilesPerCommit);
}

TEST_F(WarehouseTest, RefusesATableThatWasReplaced) {
  catalog_->before_swap = [&] {
    sqlite::Connection(dir_.path() / "catalog.db").RunScript("DELETE FROM tables");
    warehouse_.LoadOrCreate(kEvents, Definition());
  };
  EXPECT_THAT([&] { Ingest("mine", "input"); }, Fails(ErrorCode::kCommitConflict, "replaced"));
  EXPECT_THAT(Files(), IsEmpty());
  EXPECT_EQ(StoredFiles(), 2);
}

TEST_F(WarehouseTest, ASureFailureRemovesEveryFile) {
  catalog_->before_swap = [] { throw Error(ErrorCode::kCatalog, "locked"); };
  EXPECT_THAT([&] { Ingest("mine", "input", {kEvents, kQuarantine}); }, Fails(ErrorCode::kCatalog));
  EXPECT_EQ(StoredFiles(), 2);
}

TEST_F(WarehouseTest, AFailureToPrepareOneTableUndoesTheOthers) {
  warehouse_.LoadOrCreate(kQuarantine, Definition({{"tarn.snapshots.max", "0"}}));
  EXPECT_THAT([&] { Ingest("mine", "input", {kEvents, kQuarantine}); }, Fails(ErrorCode::kInvalidConfig));
  EXPECT_THAT([&] { Ingest("mine", "input", {kEvents, {"LOGS", "events"}}); },
              Fails(ErrorCode::kUsage, "twice"));
  EXPECT_EQ(StoredFiles(), 2);
}

TEST_F(WarehouseTest, AnUnknownOutcomeRemovesNothing) {
  catalog_->after_swap = [] { throw Error(ErrorCode::kCommitUnknown, "no answer"); };
  EXPECT_THAT([&] { Ingest("a", "a"); }, Fails(ErrorCode::kCommitUnknown));
  catalog_->after_swap = [] { throw std::bad_alloc(); };
  EXPECT_THROW(Ingest("b", "b"), std::bad_alloc);
  EXPECT_FALSE(Ingest("a again", "a"));
  EXPECT_THAT(Files(), ElementsAre("a", "b"));
}

TEST_F(WarehouseTest, CommitsALedgerWithoutAnyFiles) {
  const iceberg::TableVersion table = warehouse_.LoadOrCreate(kEvents, Definition());
  const std::string& uuid = table.metadata.uuid;
  AppendFiles nothing(*store_, table.metadata);
  EXPECT_TRUE(warehouse_.Commit({}, {uuid, {{{"a", 1}}}}));
  EXPECT_FALSE(warehouse_.Commit({}, {uuid, {{{"a", 1}}}}));
  EXPECT_TRUE(warehouse_.Commit({{kEvents, &nothing}}, {uuid, {{{"b", 1}}}}));
  EXPECT_EQ(catalog_->FindMarks(uuid, "b").size(), 1);
  EXPECT_EQ(warehouse_.Load(kEvents)->metadata_location, table.metadata_location);
}

TEST_F(WarehouseTest, ALoadSurvivesTheRemovalOfTheFileItWasAboutToRead) {
  properties_ = {{"write.metadata.previous-versions-max", "1"},
                 {"write.metadata.delete-after-commit.enabled", "true"}};
  warehouse_.LoadOrCreate(kEvents, Definition(properties_));
  catalog_->after_find = [&] { ASSERT_TRUE(Ingest("a", "a") && Ingest("b", "b")); };
  EXPECT_THAT(Files(), ElementsAre("a", "b"));
  store_->Remove(warehouse_.Load(kEvents)->metadata_location);
  EXPECT_THAT([&] { warehouse_.Load(kEvents); }, Fails(ErrorCode::kNotFound, ".metadata.json"));
}

Warehouse OpenWarehouse(const std::filesystem::path& lake) {
  return {OpenSqliteCatalog(lake / "catalog.db"), storage::OpenObjectStore(), lake / "tables"};
}

/// Commits inputs of its own, and tries for as many that every writer wants.
void RunWriter(const std::filesystem::path& lake, int writer, int rounds) {
  const Warehouse warehouse = OpenWarehouse(lake);
  const auto definition = Definition({{"commit.manifest.min-count-to-merge", "5"},
                                      {"write.metadata.previous-versions-max", "1"},
                                      {"write.metadata.delete-after-commit.enabled", "true"},
                                      {"tarn.snapshots.max", "3"}});
  const iceberg::TableMetadata table = warehouse.LoadOrCreate(kEvents, definition).metadata;
  for (int round = 0; round < rounds; ++round) {
    for (const std::string& owner : {std::to_string(writer), std::string("shared")}) {
      const std::string input = owner + "-" + std::to_string(round);
      const std::string file = table.location + "/data/" + input + "-" + NewUuid();
      warehouse.store().Write(file, "x");
      AppendFiles append(warehouse.store(), table);
      append.Add(HourFile(file, round));
      if (!warehouse.Commit({{kEvents, &append}}, {table.uuid, {{{input, 1}}}}) && owner != "shared")
        _exit(2);
    }
  }
}

TEST(RacingProcessesTest, CreateOneLakeAndLandEveryInputOnce) {
  constexpr int kWriters = 8;
  constexpr int kRounds = 5;
  const testing::TempDir dir;
  const std::filesystem::path lake = dir.path() / "lake";
  std::array<int, 2> gate{};
  ASSERT_EQ(pipe(gate.data()), 0);
  std::array<pid_t, kWriters> children{};
  for (int writer = 0; writer < kWriters; ++writer) {
    children.at(writer) = fork();
    if (children.at(writer) != 0) continue;
    close(gate[1]);
    try {
      if (char byte = 0; read(gate[0], &byte, 1) == 0) RunWriter(lake, writer, kRounds);
      _exit(0);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
      _exit(1);
    }
  }
  close(gate[0]);
  close(gate[1]);  // All start now.
  for (const pid_t child : children) {
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  }

  const Warehouse warehouse = OpenWarehouse(lake);
  const iceberg::TableMetadata table = warehouse.Load(kEvents).value().metadata;
  std::vector<std::string> stored;
  for (const auto& file : warehouse.store().List(table.location + "/data")) stored.push_back(file.location);
  EXPECT_EQ(stored.size(), (kWriters + 1) * kRounds);
  EXPECT_EQ(testing::PlannedFiles(warehouse.store(), table), stored);
  EXPECT_EQ(table.last_sequence_number, std::ssize(stored));
}

}  // namespace
}  // namespace tarn::catalog
