#include <gmock/gmock.h>

#include <future>

#include "catalog/postgres/connection.h"
#include "support/errors.h"
#include "support/postgres.h"

namespace tarn::catalog {
namespace {

using ::testing::ElementsAre;
using testing::Fails;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class PostgresCatalogTest : public ::testing::TestWithParam<std::string> {
 protected:
  PostgresCatalogTest() {
    catalog_->CreateDatabase({"logs"});
    catalog_->CreateTable({{"logs", "a"}, "uuid-a", "a0"});
  }

  /// As another process would.
  std::unique_ptr<Catalog> Open(const std::string& process) const {
    PostgresOptions options = server_;
    options.libpq["application_name"] = server_.schema + process;
    return OpenPostgresCatalog(options, "/lake/catalog.db", IfAbsent::kCreate);
  }
  /// Ends those of `catalog_` that meet the condition, and waits until they have gone.
  void EndSessions(const std::string& condition = "true") {
    ASSERT_GT(admin_.Number("SELECT count(pg_terminate_backend(pid, 60000)) FROM pg_stat_activity "
                            "WHERE application_name = encode(?, 'escape') AND " +
                                condition,
                            server_.schema),
              0);
  }
  SwapResult Commit() { return catalog_->Swap({{"uuid-a", "a0", "a1", 1}}, {}); }
  std::string Pointer() const { return other_->FindTable({"logs", "a"})->metadata_location; }

  PostgresOptions server_ = testing::NewPostgresSchema().value();
  std::unique_ptr<Catalog> catalog_ = Open("");
  std::unique_ptr<Catalog> other_ = Open("other");
  postgres::Connection admin_{server_};
};

INSTANTIATE_TEST_SUITE_P(Postgres, PostgresCatalogTest, ::testing::ValuesIn(testing::PostgresPorts()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(PostgresCatalogTest);

TEST_P(PostgresCatalogTest, ConnectionsThatEndedWhileIdleAreReplaced) {
  static_cast<void>(catalog_->leases().Take());
  EndSessions();
  EXPECT_THAT(catalog_->ListDatabases(), ElementsAre("logs"));
  EndSessions();
  const auto lease = catalog_->leases().Take();
  EXPECT_EQ(Commit(), SwapResult::kDone);
}

TEST_P(PostgresCatalogTest, WorkThatLostItsLeaseCannotCommit) {
  auto lease = catalog_->leases().Take();
  EXPECT_TRUE(lease->held());
  EndSessions();
  EXPECT_THAT(other_->leases().Live(), IsEmpty());

  const auto refused = Fails(ErrorCode::kCatalog, "lease was lost");
  EXPECT_THAT([&] { Commit(); }, refused);
  EXPECT_THAT([&] { catalog_->CreateTable({{"logs", "b"}, "uuid-b", "b0"}); }, refused);
  EXPECT_THAT([&] { std::async(std::launch::async, [&] { Commit(); }).get(); }, refused);
  EXPECT_FALSE(lease->held());
  // A new lease does not cover the files that were written under the old one.
  const auto second = catalog_->leases().Take();
  EXPECT_THAT([&] { Commit(); }, refused);
  EXPECT_EQ(Pointer(), "a0");

  lease.reset();
  EXPECT_EQ(Commit(), SwapResult::kDone);
}

TEST_P(PostgresCatalogTest, OneThreadsLostLeaseDoesNotStopAnothersNewWork) {
  const auto lost = catalog_->leases().Take();
  EndSessions();
  std::async(std::launch::async, [&] {
    const auto lease = catalog_->leases().Take();
    Commit();
  }).get();
  EXPECT_EQ(Pointer(), "a1");
}

TEST_P(PostgresCatalogTest, WhoeverLostAPlaceCannotCommitOrReleaseItsNextHolders) {
  auto lost = catalog_->leases().TakePlace("job", 1);
  EndSessions();
  const auto next = other_->leases().TakePlace("job", 1);
  ASSERT_TRUE(next);
  const auto lease = catalog_->leases().Take();
  EXPECT_THAT([&] { Commit(); }, Fails(ErrorCode::kCatalog, "lease was lost"));
  EXPECT_FALSE(lost->held());
  lost.reset();
  EXPECT_FALSE(catalog_->leases().TakePlace("job", 1));
}

TEST_P(PostgresCatalogTest, ACommitUnderWayKeepsItsLeaseAndPlace) {
  postgres::Connection blocker(server_);
  blocker.RunScript("BEGIN; SELECT FROM tables FOR UPDATE");
  auto commit = std::async(std::launch::async, [&] {
    const auto place = catalog_->leases().TakePlace("job", 1);
    const auto lease = catalog_->leases().Take();
    return Commit();
  });
  while (admin_.Number("SELECT count(*) FROM pg_locks WHERE NOT granted") == 0)
    ASSERT_EQ(commit.wait_for(std::chrono::milliseconds(5)), std::future_status::timeout);
  EndSessions("state = 'idle'");

  EXPECT_EQ(other_->leases().Live().size(), 1);
  EXPECT_FALSE(other_->leases().TakePlace("job", 1));
  blocker.RunScript("ROLLBACK");
  EXPECT_EQ(commit.get(), SwapResult::kDone);
  EXPECT_THAT(other_->leases().Live(), IsEmpty());
  EXPECT_TRUE(other_->leases().TakePlace("job", 1));
}

TEST_P(PostgresCatalogTest, AChangeThatLosesItsConnectionBeforeItsCommitDoesNothing) {
  int runs = 0;
  const auto change = [&](DatabaseRecord& database) {
    ++runs;
    database.properties["key"] = "value";
    EndSessions();
  };
  EXPECT_THAT([&] { catalog_->AlterDatabase("logs", change); }, Fails(ErrorCode::kCatalog));
  EXPECT_EQ(runs, 1);
  EXPECT_THAT(catalog_->FindDatabase("logs")->properties, IsEmpty());
}

TEST_P(PostgresCatalogTest, LakesInOneDatabaseShareNoPlace) {
  const auto neighbour =
      OpenPostgresCatalog(testing::NewPostgresSchema().value(), "/lake/catalog.db", IfAbsent::kCreate);
  const auto place = catalog_->leases().TakePlace("job", 1);
  EXPECT_TRUE(neighbour->leases().TakePlace("job", 1));
  EXPECT_THAT(neighbour->ListDatabases(), IsEmpty());
}

TEST_P(PostgresCatalogTest, TheFirstFormatOpensAndSumsArrivals) {
  admin_.RunScript("DROP TABLE arrivals; UPDATE tarn_format SET version = 1");
  const auto migrated = Open("");
  const auto arrive = [&](const Arrival& arrival) { migrated->Swap({}, {.arrivals = {arrival}}); };
  arrive({"uuid-a", 0, 1, 0, 0});
  const Micros later = 91 * kMicrosPerDay;
  arrive({"uuid-a", later + 1, 2, 30, 40});
  arrive({"uuid-a", later + 2, 3, -10, 20});
  EXPECT_THAT(migrated->ListArrivals("uuid-a"),
              ElementsAre(::testing::FieldsAre("uuid-a", later, 5, -10, 40)));
  EXPECT_EQ(Pointer(), "a0");
}

TEST_P(PostgresCatalogTest, RefusesANewerFormatAlsoOnceOpen) {
  admin_.RunScript("UPDATE tarn_format SET version = version + 1");
  EXPECT_THAT([&] { Open(""); }, Fails(ErrorCode::kUnsupported, "has format"));
  EXPECT_THAT([&] { Commit(); }, Fails(ErrorCode::kUnsupported, "has format"));
}

TEST_P(PostgresCatalogTest, FindsRowsThatWentRoundTheForeignKeys) {
  EXPECT_THAT(catalog_->CheckIntegrity().faults, IsEmpty());
  admin_.RunScript("SET session_replication_role = replica; DELETE FROM databases");
  EXPECT_THAT(catalog_->CheckIntegrity().faults, ElementsAre(HasSubstr("1 of its rows in tables")));
}

}  // namespace
}  // namespace tarn::catalog
