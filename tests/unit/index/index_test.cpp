#include <fmt/format.h>
#include <gmock/gmock.h>

#include <utility>

#include "index/field_names.h"
#include "index/segment.h"
#include "unit/index/indexed_table.h"

namespace tarn::index {
namespace {

using namespace tarn::testing;  // NOLINT(google-build-using-namespace)
using Op = Probe::Op;

std::vector<std::string> Numbered(std::string_view prefix, int first, int end) {
  std::vector<std::string> texts;
  for (int number = first; number < end; ++number) texts.push_back(fmt::format("{}{}", prefix, number));
  return texts;
}

TEST(FieldNamesTest, OcsfEcsAndPlainNamesTellTheKind) {
  using enum FieldKind;
  const std::vector<std::pair<iceberg::ColumnPath, std::optional<FieldKind>>> cases = {
      {{"src_endpoint", "ip"}, kAddress},
      {{"src_endpoint", "intermediate_ips"}, kAddress},
      {{"sourceIPAddress"}, kAddress},
      {{"ClientIP"}, kAddress},
      {{"clientIPv6"}, kAddress},
      {{"id.orig_h"}, kAddress},
      {{"http_request", "x_forwarded_for"}, kAddress},
      {{"query", "hostname"}, kDomain},
      {{"dns", "question", "name"}, kDomain},
      {{"tls", "certificate", "sans", "name"}, kDomain},
      {{"http_request", "url", "url_string"}, kDomain},
      {{"file", "hashes", "value"}, kHash},
      {{"file", "hash", "sha256"}, kHash},
      {{"SHA256"}, kHash},
      {{"tls", "ja3_hash", "value"}, kHash},
      {{"actor", "user", "name"}, kUser},
      {{"actor", "user", "uid"}, kUser},
      {{"actor", "user", "display_name"}, kUser},
      {{"user", "full_name"}, kUser},
      {{"file", "display_name"}, std::nullopt},
      {{"entity", "name"}, kAny},
      {{"user", "email_addr"}, kUser},
      {{"TargetUserName"}, kUser},
      {{"email", "to_mailboxes"}, kUser},
      {{"metadata", "uid"}, kId},
      {{"actor", "session", "credential_uid"}, kId},
      {{"requestID"}, kId},
      {{"mac_address"}, kId},
      {{"answers", "rdata"}, kAny},
      {{"observables", "value"}, kAny},
      {{"file", "hashes", "algorithm"}, std::nullopt},
      {{"http_request", "user_agent"}, std::nullopt},
      {{"shipping_address"}, std::nullopt},
      {{"zip"}, std::nullopt},
      {{"paid"}, std::nullopt},
      {{"unmapped"}, std::nullopt},
      {{""}, std::nullopt},
  };
  for (const auto& [path, kind] : cases) EXPECT_EQ(KindByName(path), kind) << ::testing::PrintToString(path);
}

TEST(LookupTest, EachKindOfProbeKeepsJustItsFiles) {
  IndexedTable table;
  table.Write(
      {{{kIp, {"192.0.2.7"}}, {kHost, {"WWW.Example.com."}}, {kMessage, {"Failed password for root"}}},
       {{kIp, {"::ffff:192.0.2.200"}}, {kHost, {"example.com"}}, {kMessage, {"password changed"}}},
       {{kIp, {"2001:DB8:5:0::9", "AWS Internal"}}, {kHost, {"https://a.example.org:8443/x"}}},
       {{kSha, {"ABC123"}}, {kUid, {"192.0.2.7", "e-1"}}, {kHost, {"notexample.com", "192.0.2.7:80"}}}});
  EXPECT_EQ(table.Kept(Equals(kIp, {"192.0.2.7"})), (Numbers{0}));
  EXPECT_EQ(table.Kept(Equals(kIp, {"192.0.2.200", "aws internal"})), (Numbers{1, 2}));
  EXPECT_EQ(table.Kept(Equals(kIp, {"2001:db8:5::9"})), (Numbers{2}));
  EXPECT_EQ(table.Kept(Equals(kIp, {"2001:db8:5::8"})), Numbers{});
  EXPECT_EQ(table.Kept(Equals(kHost, {"example.com"})), (Numbers{1}));
  EXPECT_EQ(table.Kept(Equals(kSha, {"abc123"})), (Numbers{3}));
  EXPECT_EQ(table.Kept(Equals(kMessage, {"password changed"})), (Numbers{1}));
  EXPECT_EQ(table.Kept({Op::kEquals, {kIp, kUid}, {"192.0.2.7"}}), (Numbers{0, 3}));
  EXPECT_EQ(table.Kept({Op::kInNetwork, {kIp}, {"192.0.2.128/25"}}), (Numbers{1}));
  EXPECT_EQ(table.Kept({Op::kInNetwork, {kIp, kHost}, {"192.0.2.0/25"}}), (Numbers{0, 3}));
  EXPECT_EQ(table.Kept({Op::kInNetwork, {kIp}, {"2001:db8::/32"}}), (Numbers{2}));
  EXPECT_EQ(table.Kept({Op::kInDomain, {kHost}, {"example.com"}}), (Numbers{0, 1}));
  EXPECT_EQ(table.Kept({Op::kInDomain, {kHost}, {"example.org"}}), (Numbers{2}));
  EXPECT_EQ(table.Kept({Op::kHasWords, {kMessage}, {"ROOT password"}}), (Numbers{0}));

  const Probe untestable{Op::kHasWords, {kIp}, {"x"}};
  EXPECT_EQ(table.Kept({.op = Op::kAnd, .children = {untestable, Equals(kUid, {"e-1"})}}), (Numbers{3}));
  EXPECT_EQ(table.Kept({.op = Op::kOr, .children = {untestable, Equals(kUid, {"e-1"})}}).size(), 4U);
  EXPECT_EQ(table.bytes_read, 0);
}

TEST(LookupTest, AStoredNetworkIsInAWiderOne) {
  IndexedTable table;
  table.Write({{{kIp, {"10.1.0.0/16"}}}, {{kIp, {"CORP\\10.1.0.0/16"}}}, {{kIp, {"11.1.0.0/16"}}}});
  EXPECT_EQ(table.Kept({Op::kInNetwork, {kIp}, {"10.0.0.0/8"}}), (Numbers{0, 1}));
}

TEST(LookupTest, WhatSqlTakesForNoNetworkRulesNothingOut) {
  IndexedTable table;
  table.Write({{{kIp, {"1.2.3"}}}});
  EXPECT_EQ(table.Kept({Op::kInNetwork, {kIp}, {"::ffff:1.2.3.4/96"}}), Numbers{});
  EXPECT_EQ(table.Kept({Op::kInNetwork, {kIp}, {"::ffff:1.2.3.4/90"}}), Numbers{0});
}

TEST(LookupTest, ALargeIndexIsOpenedOnlyIfTheFilesAreWorthIt) {
  IndexedTable table;
  table.Write({{{kUid, {"a"}}}});
  table.store->Write(FolderOf(table.metadata()) + "/" + std::string(36, '0') + ".tix",
                     std::string(130 * kMiB, 'x'));
  EXPECT_EQ(table.Kept(Equals(kUid, {"b"})), Numbers{0});
  EXPECT_EQ(table.bytes_read, 0);
  table.files.push_back(table.files[0]);
  table.files[1].size = 2 * kMiB;
  EXPECT_EQ(table.Kept(Equals(kUid, {"b"})), Numbers{1});
}

TEST(LookupTest, ValuesAreFoundPastTheDictionaryAndAcrossRowGroups) {
  IndexedTable table;
  std::vector<std::string> late(3000, "early");
  std::ranges::move(Numbered("late", 0, 40'000), std::back_inserter(late));
  table.Write({{{kUid, Numbered("a", 0, 20'000)}}}, true, 40);
  table.Write({{{kSha, late}}, {{kMessage, Numbered("word", 0, 300'000)}}});
  table.Append(table.files);
  EXPECT_THAT(table.Check().damaged, ::testing::IsEmpty());
  EXPECT_EQ(table.Kept(Equals(kUid, {"a0"})), (Numbers{0}));
  EXPECT_EQ(table.Kept(Equals(kSha, {"early"})), (Numbers{1}));
  EXPECT_EQ(table.Kept(Equals(kSha, {"late39999"})), (Numbers{1}));
  EXPECT_LT(table.bytes_read * 20, table.Check(Depth::kDirectories).bytes);
  EXPECT_EQ(table.Kept(Equals(kSha, Numbered("absent", 0, 50'000))), Numbers{});
  EXPECT_EQ(table.Kept({Op::kHasWords, {kMessage}, Numbered("of word", 299'999, 350'000)}), (Numbers{2}));
}

TEST(LookupTest, AnEntryHoldsOnlyForItsOwnFileTableAndRules) {
  IndexedTable table;
  table.Write({{{kIp, {"192.0.2.7"}}}});
  const Probe absent = Equals(kIp, {"192.0.2.8"});
  ASSERT_EQ(table.Kept(absent), Numbers{});

  table.files.resize(4, table.files[0]);
  ++table.files[1].size;
  ++table.files[2].record_count;
  table.files[3].location += "x";
  EXPECT_EQ(table.Kept(absent), (Numbers{1, 2, 3}));
  table.files.resize(1);

  table.metadata().properties[kFieldsProperty] = "ip:id";
  EXPECT_EQ(table.Kept(absent), (Numbers{0}));
  table.metadata().properties.erase(kFieldsProperty);
  table.metadata().uuid[0] ^= 1;
  EXPECT_EQ(table.Kept(absent), (Numbers{0}));
}

TEST(LookupTest, ItFollowsRenamesAndKnowsThatANewColumnIsNullInOldFiles) {
  IndexedTable table;
  table.Write({{{kIp, {"192.0.2.7"}}}, {{kIp, {"192.0.2.8"}}}});
  iceberg::Schema next = table.metadata().schema();
  next.fields[0].name = "peer";
  next.fields.push_back({++table.metadata().last_column_id, "ip"});
  table.metadata().current_schema_id = ++next.id;
  table.metadata().schemas.push_back(next);
  table.Write({{{next.fields.back().id, {"192.0.2.7"}}}});
  EXPECT_EQ(table.Kept({Op::kEquals, {kIp, next.fields.back().id}, {"192.0.2.7"}}), (Numbers{0, 2}));
}

TEST(LevelsTest, ManySmallCommitsLeaveFewObjectsAndCostLittleEach) {
  constexpr int kCommits = 3000;
  IndexedTable table;
  std::size_t most = 0;
  for (int commit = 0; commit < kCommits; ++commit) {
    table.Write({{{kUid, Numbered("e", commit * 200, (commit + 1) * 200)}}});
    most = std::max(most, table.Objects().size());
  }
  EXPECT_LE(most, 16U);
  EXPECT_LE(table.store->index_requests, 6 * kCommits);
  EXPECT_LE(table.store->index_bytes_written, 16 * table.Check(Depth::kDirectories).bytes);
  for (const std::size_t file : {0, 777, kCommits - 1})
    EXPECT_EQ(table.Kept(Equals(kUid, {fmt::format("e{}", file * 200)})), Numbers{file});
}

TEST(LevelsTest, AReaderFindsWhatAMergeHasMoved) {
  IndexedTable table;
  table.Append(table.Write({{{kUid, {"a"}}}, {{kUid, {"b"}}}, {{kUid, {"c"}}}}));
  table.store->before_open = [&] {
    KeepOnly(*table.store, table.metadata(), {FileId::Of(table.files[0]), FileId::Of(table.files[1])},
             Now() + 1);
  };
  EXPECT_EQ(table.Kept(Equals(kUid, {"a"})), (Numbers{0, 2}));
}

TEST(LevelsTest, AMergeBringsBackNothingThatWasForgottenMeanwhile) {
  IndexedTable table;
  for (const char* uid : {"erased", "b", "c", "d"}) table.Append(table.Write({{{kUid, {uid}}}}));
  FileSet kept = FilesOfSnapshots(*table.store, table.metadata());
  kept.erase(FileId::Of(table.files[0]));
  table.store->before_index_write = [&](const auto&) {
    KeepOnly(*table.store, table.metadata(), kept, Now() + 1);
  };
  Update(*table.store, table.metadata(), Depth::kDirectories);
  ASSERT_FALSE(table.store->before_index_write);
  // Only a file without an entry is scanned for what it lacks.
  EXPECT_EQ(table.Kept(Equals(kUid, {"absent"})), (Numbers{0}));
}

TEST(WriterTest, AFailureLeavesTheFilesToBeScanned) {
  IndexedTable table;
  table.store->before_index_write = [](const auto&) { throw Error(ErrorCode::kStorage, "the disk is full"); };
  ::testing::internal::CaptureStderr();
  table.Write({{{kUid, {"a"}}}});
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("index_not_written"));
  EXPECT_EQ(table.Kept(Equals(kUid, {"absent"})), (Numbers{0}));
}

TEST(WriterTest, AFileWhoseTermsDoNotFitInMemoryIsReadBack) {
  IndexedTable table;
  table.writer_memory = 1000;
  const auto written = table.Write({{{kUid, Numbered("a", 0, 2000)}}, {{kUid, {"b"}}}}, /*indexed=*/true, 4);
  EXPECT_EQ(table.store->other_opens, 1);
  table.Append(written);
  EXPECT_EQ(table.Check().covered_files, 2);
  EXPECT_EQ(table.Kept(Equals(kUid, {"a0"})), Numbers{0});
  EXPECT_EQ(table.Kept(Equals(kUid, {"b"})), Numbers{1});
}

TEST(MaintenanceTest, ANewEntryTakesThePlaceOfTheOld) {
  IndexedTable table;
  table.metadata().properties[kExcludeProperty] = "ip";
  table.Append(table.Write({{{kIp, {"192.0.2.7"}}, {kUid, Numbered("a", 0, 2000)}}}));
  const std::int64_t before = table.Check().bytes;
  table.metadata().properties.erase(kExcludeProperty);
  EXPECT_EQ(Update(*table.store, table.metadata(), Depth::kDirectories).files_indexed, 1);
  EXPECT_EQ(table.Check().covered_files, 1);
  EXPECT_LT(table.Check().bytes, before + 100);
}

TEST(MaintenanceTest, AnEntryIsForgottenThoughItsWritersClockWasAhead) {
  IndexedTable table;
  const Folder folder(*table.store, table.metadata());
  Directory directory{.slots = folder.fields};
  directory.AddFile({1, 2}, {kMessage, folder.fields}, Now() + kMicrosPerHour);
  WriteSegment(folder, directory, {});
  EXPECT_EQ(KeepOnly(*table.store, table.metadata(), {}, Now()).entries, 0);
  EXPECT_EQ(
      KeepOnly(*table.store, table.metadata(), {}, TimeAfterEntries(*table.store, table.metadata())).entries,
      1);
}

TEST(MaintenanceTest, AnEntryIsForgottenThoughAMergeHidItFromOneListing) {
  IndexedTable table;
  table.Write({{{kUid, {"erased"}}}});
  table.store->next_listing_misses_all = true;
  EXPECT_EQ(KeepOnly(*table.store, table.metadata(), {}, Now() + 1).entries, 1);
}

TEST(MaintenanceTest, UpdateIndexesOldFilesUnderTheDatabasesEncryption) {
  IndexedTable table;
  table.Append(table.Write({{{kUid, {"a"}}}, {{kUid, {"b"}}}, {{kUid, {"c"}}}}, /*indexed=*/false));
  table.store->Write(table.files[2].location, std::string(table.files[2].size, 'x'));
  EXPECT_EQ(table.Check().covered_files, 0);

  table.metadata().write_options.kms_key_id = "key";
  std::string key;
  table.store->before_index_write = [&](const storage::WriteOptions& options) { key = options.kms_key_id; };
  const Updated updated = Update(*table.store, table.metadata(), Depth::kDirectories);
  EXPECT_EQ(key, "key");
  EXPECT_EQ(updated.files_indexed, 2);
  EXPECT_EQ(updated.files_left, 1);
  EXPECT_EQ(table.Kept(Equals(kUid, {"a"})), (Numbers{0, 2}));
}

TEST(MaintenanceTest, TheDeepestCheckFindsAnEntryThatIsAtOddsWithItsFile) {
  IndexedTable table;
  table.Append(table.Write({{{kUid, {"a"}}}, {{kUid, {"b"}}}}));
  table.store->Write(table.files[0].location, table.store->Read(table.files[1].location));
  EXPECT_THAT(table.Check(Depth::kChecksums).damaged, ::testing::IsEmpty());
  EXPECT_THAT(table.Check(Depth::kData).damaged, ::testing::SizeIs(1));
}

TEST(MaintenanceTest, KeepOnlyLeavesNoTermOfOtherFilesOrColumns) {
  IndexedTable table;
  table.Write({{{kUid, Numbered("a", 0, 2000)}}, {{kIp, {"192.0.2.7"}}, {kSha, Numbered("b", 0, 2000)}}});
  const std::string stranger = FolderOf(table.metadata()) + "/notes.txt";
  table.store->Write(stranger, "not the index's");
  const auto keep_second = [&](Micros before, bool dry_run = false) {
    return KeepOnly(*table.store, table.metadata(), {FileId::Of(table.files[1])}, before, dry_run).entries;
  };
  EXPECT_EQ(keep_second(0), 0) << "its commit may be under way";
  EXPECT_EQ(keep_second(Now() + 1, /*dry_run=*/true), 1);
  EXPECT_EQ(keep_second(Now() + 1), 1);
  table.metadata().properties[kExcludeProperty] = "sha256";
  EXPECT_EQ(keep_second(Now() + 1), 0);
  EXPECT_LT(table.Check().bytes, 150);
  EXPECT_EQ(table.Kept(Equals(kIp, {"192.0.2.8"})), (Numbers{0}));
  EXPECT_EQ(table.Kept(Equals(kIp, {"192.0.2.7"})), (Numbers{0, 1}));

  table.metadata().properties[kEnabledProperty] = "false";
  keep_second(0);
  EXPECT_THAT(table.Objects(),
              ::testing::ElementsAre(::testing::Field(&storage::ObjectInfo::location, stranger)));
}

}  // namespace
}  // namespace tarn::index
