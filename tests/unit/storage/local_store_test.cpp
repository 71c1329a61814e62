#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "storage/arrow_status.h"
#include "storage/object_store.h"
#include "storage/scratch_file.h"
#include "support/errors.h"
#include "support/temp_dir.h"

namespace tarn::storage {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using testing::Fails;
using ::testing::IsEmpty;

class LocalStoreTest : public ::testing::Test {
 protected:
  std::string At(const std::string& name) const { return dir_.path() / name; }
  std::vector<std::string> Listed(const std::string& folder) const {
    std::vector<std::string> locations;
    for (const ObjectInfo& object : store_->List(folder)) locations.push_back(object.location);
    return locations;
  }

  testing::TempDir dir_;
  std::shared_ptr<ObjectStore> store_ = OpenObjectStore();
};

TEST_F(LocalStoreTest, ReadsWhatItWroteAndCountsIt) {
  const std::string path = At("a b/50%25+#/x");
  store_->Write("file://" + path, "0123456789");
  EXPECT_EQ(store_->Read("file:" + path), "0123456789");
  const auto file = store_->Open(path, std::nullopt);
  EXPECT_EQ(Check(file->ReadAt(7, 100), "")->ToString(), "789");
  EXPECT_EQ(Check(file->ReadAt(50, 1), "")->size(), 0);
  EXPECT_FALSE(file->ReadAt(7, 100, /*allow_short_read=*/false).ok());

  const IoCounts counts = store_->counts();
  EXPECT_EQ(counts.write_requests, 1);
  EXPECT_EQ(counts.write_bytes, 10);
  EXPECT_EQ(counts.read_requests, 2);
  EXPECT_EQ(counts.read_bytes, 13);
}

TEST_F(LocalStoreTest, KeepsTheOrderOfSmallAndLargeWrites) {
  const auto writer = store_->Create(At("x"));
  std::string expected;
  for (const int size : {1, 70000, 3, 65536, 65535, 2, 0, 9}) {
    const std::string piece(size, static_cast<char>('a' + (size % 23)));
    Check(writer->stream()->Write(piece), "");
    expected += piece;
  }
  EXPECT_EQ(writer->Commit(), std::ssize(expected));
  EXPECT_EQ(store_->Read(At("x")), expected);
}

TEST_F(LocalStoreTest, AnUncommittedObjectLeavesNothing) {
  auto writer = store_->Create(At("new/folder/x"));
  const auto stream = writer->stream();
  Check(stream->Write(std::string(100000, 'x')), "");
  Check(stream->Close(), "");
  EXPECT_FALSE(store_->Stat(At("new/folder/x")));
  writer.reset();
  EXPECT_TRUE(fs::is_empty(dir_.path()));
}

TEST_F(LocalStoreTest, AnObjectWithAFailedWriteIsNeverPublished) {
  const auto writer = store_->Create(At("x"));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{1000, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const arrow::Status status = writer->stream()->Write(std::string(100000, 'x'));
  setrlimit(RLIMIT_FSIZE, &usual);
  ASSERT_NE(std::signal(SIGXFSZ, handler), SIG_ERR);

  EXPECT_FALSE(status.ok());
  EXPECT_THAT([&] { writer->Commit(); }, Fails(ErrorCode::kStorage, At("x")));
  EXPECT_TRUE(fs::is_empty(dir_.path()));
}

TEST_F(LocalStoreTest, MakesAFolderAgainThatWasRemoved) {
  store_->Write(At("a/b/x"), "1");
  fs::remove_all(At("a"));
  store_->Write(At("a/b/y"), "2");
  EXPECT_THAT(Listed(At("a")), ElementsAre(At("a/b/y")));
}

TEST_F(LocalStoreTest, ThreadsMayCreateTheSameFolders) {
  {
    std::vector<std::jthread> threads(8);
    for (std::size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::jthread([this, i] { store_->Write(At("a/b/c/" + std::to_string(i)), "x"); });
    }
  }
  EXPECT_EQ(Listed(At("")).size(), 8);
}

TEST_F(LocalStoreTest, ListFollowsLinksWithoutLooping) {
  dir_.Write("logs/b/2", "22");
  dir_.Write("logs/a", "1");
  dir_.Write("elsewhere/3", "333");
  fs::create_directory_symlink(At("elsewhere"), At("logs/linked"));
  fs::create_directory_symlink(At("logs"), At("logs/b/up"));
  fs::create_symlink(At("logs/self"), At("logs/self"));
  fs::create_symlink(At("nowhere"), At("logs/dangling"));
  EXPECT_THAT(Listed(At("logs")), ElementsAre(At("logs/a"), At("logs/b/2"), At("logs/linked/3")));
  EXPECT_EQ(Listed("file://" + At("logs/")).at(0), "file://" + At("logs/a"));
  EXPECT_THAT(Listed(At("missing")), IsEmpty());
}

TEST_F(LocalStoreTest, AWalkFollowsNoLinkAndMayRemove) {
  for (const char* name : {"t/a", "t/b/.hidden", "outside/c"}) store_->Write(At(name), "");
  fs::create_directory_symlink(At("outside"), At("t/folder"));
  fs::create_symlink(At("outside/c"), At("t/file"));
  std::vector<std::string> seen;
  store_->Walk("file://" + At("t"), [&](const ObjectInfo& object) {
    seen.push_back(object.location);
    store_->Remove(object.location);
  });
  EXPECT_THAT(seen, ::testing::UnorderedElementsAre("file://" + At("t/a"), "file://" + At("t/b/.hidden")));
}

TEST_F(LocalStoreTest, StatAndRemove) {
  const Micros before = Now() - kMicrosPerHour;
  store_->Write(At("a/x"), "abc");
  const ObjectInfo info = store_->Stat(At("a/x")).value();
  EXPECT_EQ(info.size, 3);
  EXPECT_GT(info.modified, before);
  EXPECT_TRUE(store_->Stat(At("a"))->is_folder);
  store_->Remove(At("a/x"));
  store_->Remove(At("a/x"));
  EXPECT_FALSE(store_->Stat(At("a/x")));
}

TEST_F(LocalStoreTest, RefusesWhatItCannotReadInFull) {
  EXPECT_THAT([&] { store_->Read(At("missing")); }, Fails(ErrorCode::kNotFound, At("missing")));
  EXPECT_THAT([&] { store_->Read(dir_.Write("short", "abc"), 4); }, Fails(ErrorCode::kStorage, "shorter"));
  ASSERT_EQ(mkfifo(At("pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { store_->Read(At("pipe")); }, Fails(ErrorCode::kStorage, "not a regular file"));
  EXPECT_THAT([&] { store_->Write(At("pipe"), "x"); }, Fails(ErrorCode::kStorage, "not a regular file"));
  EXPECT_THAT([&] { store_->Read("gs://bucket/x"); }, Fails(ErrorCode::kUnsupported, "gs://"));
  EXPECT_THAT([&] { store_->Read(At("short") + '\0' + "x"); }, Fails(ErrorCode::kUsage, "NUL"));
}

TEST_F(LocalStoreTest, ServesAMovedLakeFromItsNewPlace) {
  dir_.Write("old/x", "original");
  dir_.Write("older/x", "neighbour");
  dir_.Write("new/x", "copy");
  store_ = OpenObjectStore({.moved_from = "file://" + At("old"), .moved_to = At("new/")});
  EXPECT_EQ(store_->Read(At("old/x")), "copy");
  EXPECT_EQ(store_->Read(At("older/x")), "neighbour");
  store_->Write("file://" + At("old/y"), "");
  store_->Remove(At("old/x"));
  EXPECT_THAT(Listed(At("old")), ElementsAre(At("old/y")));
  EXPECT_TRUE(fs::exists(At("new/y")));
  EXPECT_TRUE(fs::exists(At("old/x")));
}

TEST(ScratchFileTest, HoldsBytesWithoutAName) {
  const testing::TempDir dir;
  ScratchFile file(dir.path() / "scratch");
  EXPECT_EQ(file.Append("abc"), 0);
  EXPECT_EQ(file.Append("defg"), 3);
  std::string bytes(4, '\0');
  file.Read(2, bytes);
  EXPECT_EQ(bytes, "cdef");
  EXPECT_TRUE(fs::is_empty(dir.path() / "scratch"));
  EXPECT_THAT([&] { file.Read(5, bytes); }, Fails(ErrorCode::kStorage));
}

}  // namespace
}  // namespace tarn::storage
