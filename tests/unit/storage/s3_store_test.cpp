// What goes over the wire, and answers that a healthy server never gives. tests/interop runs against MinIO.
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <gmock/gmock.h>

#include <cstdlib>

#include "base/limits.h"
#include "scripted_server.h"
#include "storage/arrow_status.h"
#include "storage/object_store.h"
#include "support/errors.h"

namespace tarn::storage {
namespace {

using ::testing::ElementsAre;
using testing::Fails;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

std::string ErrorXml(const std::string& code, const std::string& message = "no") {
  return "<Error><Code>" + code + "</Code><Message>" + message + "</Message></Error>";
}

std::string ListXml(const std::vector<std::string>& keys, const std::string& more = "") {
  std::string xml = "<ListBucketResult><Name>lake</Name><EncodingType>url</EncodingType>" + more;
  for (const std::string& key : keys) {
    xml += "<Contents><Key>" + key +
           "</Key><Size>0</Size><LastModified>1970-01-01T00:00:02.000Z</LastModified></Contents>";
  }
  return xml + "</ListBucketResult>";
}

constexpr const char* kUploadStarted =
    "<InitiateMultipartUploadResult><UploadId>u</UploadId></InitiateMultipartUploadResult>";

constexpr const char* kClass = "x-amz-storage-class";
constexpr const char* kEncryption = "x-amz-server-side-encryption";
constexpr const char* kKeyId = "x-amz-server-side-encryption-aws-kms-key-id";

std::string HeadAnswer(std::size_t size) {
  return "HTTP/1.1 200 X\r\nConnection: close\r\nETag: \"old\"\r\nx-amz-meta-theirs: kept\r\n" +
         std::string(kEncryption) + ": aws:kms\r\n" + kKeyId + ": own\r\n" + kEncryption +
         "-bucket-key-enabled: true\r\nContent-Length: " + std::to_string(size) + "\r\n\r\n";
}

class S3StoreTest : public ::testing::Test {
 protected:
  S3StoreTest() {
    // Nothing of the machine's own AWS set-up may take part.
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) {
      const std::string text = *entry;
      if (text.starts_with("AWS_")) names.push_back(text.substr(0, text.find('=')));
    }
    for (const std::string& name : names) unsetenv(name.c_str());
    setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
    setenv("AWS_CONFIG_FILE", "/dev/null", 1);
    setenv("AWS_SHARED_CREDENTIALS_FILE", "/dev/null", 1);
    setenv("AWS_ACCESS_KEY_ID", "test-key", 1);
    setenv("AWS_SECRET_ACCESS_KEY", "test-secret", 1);
    setenv("AWS_SESSION_TOKEN", "test-token", 1);
    setenv("AWS_REGION", "us-east-2", 1);
    setenv("AWS_ENDPOINT_URL", server_.endpoint().c_str(), 1);
    setenv("no_proxy", "*", 1);
  }

  static std::shared_ptr<ObjectStore> Store(S3Options options = {.max_attempts = 1}) {
    return OpenObjectStore({.s3 = std::move(options)});
  }

  testing::ScriptedServer server_;
};

TEST_F(S3StoreTest, EachSmallOperationIsOneRequest) {
  const auto store = Store();
  server_.Answer(200);
  server_.Answer(200, "hello");
  server_.Answer(206, "ell");
  server_.Answer(204);
  const std::string location = "s3://lake/a b/%41+#?//x";
  store->Write(location, "hello");
  EXPECT_EQ(store->Read(location), "hello");
  EXPECT_EQ(Check(store->Open(location, 5)->ReadAt(1, 3), "")->ToString(), "ell");
  store->Remove(location);

  const std::string path = " /lake/a%20b/%2541%2B%23%3F//x";
  ASSERT_THAT(server_.lines(), ElementsAre("PUT" + path, "GET" + path, "GET" + path, "DELETE" + path));
  auto requests = server_.requests();
  EXPECT_EQ(requests[0].body, "hello");
  EXPECT_EQ(requests[0].headers["content-md5"], "XUFAKrxLKna5cZ2REBfFkg==");
  EXPECT_FALSE(requests[0].headers.contains("x-amz-server-side-encryption"));
  EXPECT_EQ(requests[2].headers["range"], "bytes=1-3");
  EXPECT_EQ(store->counts().read_bytes, 8);
  EXPECT_EQ(store->counts().write_requests, 1);
}

TEST_F(S3StoreTest, AnUncommittedObjectSendsNothing) {
  Check(Store()->Create("s3://lake/x")->stream()->Write(std::string(kMiB, 'x')), "");
  EXPECT_THAT(server_.lines(), IsEmpty());
}

TEST_F(S3StoreTest, AsksForEncryption) {
  server_.Answer(200);
  Store({.encryption = "sse-s3"})->Write("s3://lake/x", "");
  EXPECT_EQ(server_.requests().at(0).headers["x-amz-server-side-encryption"], "AES256");
}

TEST_F(S3StoreTest, ADatabasesEncryptionTakesNothingOfTheLakes) {
  const auto store = Store({.encryption = "sse-kms", .kms_key_id = "lake"});
  for (const WriteOptions& options :
       {WriteOptions{"sse-s3"}, WriteOptions{"sse-kms", "own"}, WriteOptions{}}) {
    server_.Answer(200);
    store->Write("s3://lake/x", "", options);
  }
  std::vector<std::string> asked;
  for (auto& request : server_.requests())
    asked.push_back(request.headers[kEncryption] + " " + request.headers[kKeyId]);
  EXPECT_THAT(asked, ElementsAre("AES256 ", "aws:kms own", "aws:kms lake"));
}

TEST_F(S3StoreTest, MetadataAndSmallFilesStayOutOfAClassWithMinimums) {
  const auto class_of = [&](const std::string& name, std::size_t size, const std::string& storage_class) {
    server_.Answer(200);
    Store()->Write("s3://lake/" + name, std::string(size, 'x'), {.storage_class = storage_class});
    return server_.requests().back().headers[kClass];
  };
  EXPECT_EQ(class_of("a.parquet", 128 * kKiB, "STANDARD_IA"), "STANDARD_IA");
  EXPECT_EQ(class_of("a.parquet", (128 * kKiB) - 1, "STANDARD_IA"), "");
  EXPECT_EQ(class_of("a.avro", kMiB, "GLACIER_IR"), "");
  EXPECT_EQ(class_of("a.metadata.json", kMiB, "ONEZONE_IA"), "");
  EXPECT_EQ(class_of("a.avro", 1, "INTELLIGENT_TIERING"), "INTELLIGENT_TIERING");
}

TEST_F(S3StoreTest, ChangingTheClassKeepsTheKeyAndHoldsOnlyForTheSameObject) {
  server_.AnswerRaw(HeadAnswer(5));
  server_.Answer(200, "<CopyObjectResult><ETag>new</ETag></CopyObjectResult>");
  EXPECT_TRUE(Store({.encryption = "sse-s3"})->ChangeClass("s3://lake/a b+%41", "GLACIER_IR"));
  auto copy = server_.requests().at(1).headers;
  EXPECT_EQ(copy["x-amz-copy-source"], "lake/a%20b%2B%2541");
  EXPECT_EQ(copy[kClass] + " " + copy[kEncryption] + " " + copy[kKeyId], "GLACIER_IR aws:kms own");
  EXPECT_EQ(copy["x-amz-server-side-encryption-bucket-key-enabled"], "true");
  EXPECT_EQ(copy["if-match"] + copy["x-amz-copy-source-if-match"], R"("old""old")");
  EXPECT_EQ(copy["x-amz-meta-theirs"], "kept");
}

TEST_F(S3StoreTest, AnObjectThatGoesWhileItsClassChangesStaysGone) {
  for (const auto& [status, code] :
       {std::pair(404, "NoSuchKey"), {412, "PreconditionFailed"}, {409, "ConditionalRequestConflict"}}) {
    server_.AnswerRaw(HeadAnswer(5));
    server_.Answer(status, ErrorXml(code));
    EXPECT_FALSE(Store()->ChangeClass("s3://lake/x", "GLACIER_IR"));
  }
  server_.Answer(404);
  EXPECT_FALSE(Store()->ChangeClass("s3://lake/x", "GLACIER_IR"));
  EXPECT_EQ(server_.lines().size(), 7);
}

TEST_F(S3StoreTest, ACopyThatFailsAfterItsStatusIsAFailure) {
  server_.AnswerRaw(HeadAnswer(5));
  server_.Answer(200, ErrorXml("InternalError", "it broke"));
  EXPECT_THAT([] { Store()->ChangeClass("s3://lake/x", "GLACIER_IR"); },
              Fails(ErrorCode::kStorage, "it broke"));
}

TEST_F(S3StoreTest, AnObjectTooLargeForOneCopyChangesClassInParts) {
  for (const bool removed : {false, true}) {
    const std::size_t before = server_.requests().size();
    server_.AnswerRaw(HeadAnswer((5 * kGiB) + 1));
    server_.Answer(200, kUploadStarted);
    for (int part = 0; part < 6; ++part)
      server_.Answer(200, "<CopyPartResult><ETag>p</ETag></CopyPartResult>");
    server_.Answer(removed ? 404 : 200, removed ? ErrorXml("NoSuchKey") : "<CompleteMultipartUploadResult/>");
    if (removed) server_.Answer(204);
    EXPECT_EQ(Store()->ChangeClass("s3://lake/x", "GLACIER_IR"), !removed);
    auto requests = server_.requests();
    EXPECT_EQ(requests.at(before + 1).headers[kClass] + requests[before + 1].headers[kKeyId],
              "GLACIER_IRown");
    EXPECT_EQ(requests.at(before + 7).headers["x-amz-copy-source-range"], "bytes=5368709120-5368709120");
    EXPECT_EQ(requests.at(before + 8).headers["if-match"], R"("old")");
    EXPECT_THAT(requests.back().line, StartsWith(removed ? "DELETE" : "POST"));
  }
}

TEST_F(S3StoreTest, AReaderGoesOnWhenOnlyTheClassChanges) {
  server_.AnswerRaw(HeadAnswer(2));
  server_.Answer(200, "<CopyObjectResult/>");
  Store()->ChangeClass("s3://lake/x", "GLACIER_IR");
  const std::string mark = "x-amz-meta-tarn-first-etag";
  server_.Answer(206, "a", "ETag: \"old\"\r\n");
  server_.Answer(206, "b",
                 "ETag: \"new\"\r\n" + mark + ": " + server_.requests().at(1).headers[mark] + "\r\n");
  const auto file = Store()->Open("s3://lake/x", 2);
  EXPECT_EQ(Check(file->ReadAt(0, 1), "")->ToString(), "a");
  EXPECT_EQ(Check(file->ReadAt(1, 1), "")->ToString(), "b");
}

TEST_F(S3StoreTest, ALargeObjectGoesInEncryptedParts) {
  server_.Answer(200, kUploadStarted);
  server_.Answer(200, "", "ETag: one\r\n");
  server_.Answer(200, "", "ETag: two\r\n");
  server_.Answer(200, "<CompleteMultipartUploadResult/>");
  Store({.encryption = "sse-kms", .kms_key_id = "alias/lake"})
      ->Write("s3://lake/x", std::string(16 * kMiB, 'a') + "end");
  auto requests = server_.requests();
  ASSERT_EQ(requests.size(), 4);
  EXPECT_EQ(requests[0].headers["x-amz-server-side-encryption"], "aws:kms");
  EXPECT_EQ(requests[0].headers["x-amz-server-side-encryption-aws-kms-key-id"], "alias/lake");
  EXPECT_EQ(requests[1].body.size(), 16 * kMiB);
  EXPECT_EQ(requests[2].body, "end");
  EXPECT_THAT(requests[3].body, HasSubstr("<ETag>two</ETag>"));
}

TEST_F(S3StoreTest, AFailedUploadIsAborted) {
  server_.Answer(200, kUploadStarted);
  server_.Answer(200, "", "ETag: one\r\n");
  server_.Answer(200, "", "ETag: two\r\n");
  server_.Answer(200, ErrorXml("InternalError"));  // S3 may report this failure under status 200.
  server_.Answer(204);
  EXPECT_THAT([] { Store()->Write("s3://lake/x", std::string(17 * kMiB, 'a')); }, Fails(ErrorCode::kStorage));
  EXPECT_EQ(server_.lines().back(), "DELETE /lake/x?uploadId=u");
}

TEST_F(S3StoreTest, AVanishedUploadCountsOnlyIfItsObjectIsThereInFull) {
  const auto write_finding = [&](int status, std::size_t size) {
    server_.Answer(200, kUploadStarted);
    server_.Answer(200, "", "ETag: one\r\n");
    server_.Answer(200, "", "ETag: two\r\n");
    server_.Answer(404, ErrorXml("NoSuchUpload"));
    server_.AnswerRaw("HTTP/1.1 " + std::to_string(status) +
                      " X\r\nConnection: close\r\nContent-Length: " + std::to_string(size) + "\r\n\r\n");
    Store()->Write("s3://lake/x", std::string(17 * kMiB, 'a'));
  };
  write_finding(200, 17 * kMiB);
  EXPECT_EQ(server_.lines().back(), "HEAD /lake/x");
  EXPECT_THAT([&] { write_finding(200, 16 * kMiB); }, Fails(ErrorCode::kStorage, "NoSuchUpload"));
  EXPECT_THAT([&] { write_finding(404, 0); }, Fails(ErrorCode::kStorage, "NoSuchUpload"));
}

TEST_F(S3StoreTest, RetriesAThrottledWriteAndACutRead) {
  const auto store = Store({.max_attempts = 2});
  server_.Answer(503, ErrorXml("SlowDown"));
  server_.Answer(200);
  store->Write("s3://lake/x", "hello");
  EXPECT_EQ(server_.requests().at(1).body, "hello");
  server_.AnswerRaw("HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nhe");
  server_.Answer(200, "hello");
  EXPECT_EQ(store->Read("s3://lake/x"), "hello");
}

TEST_F(S3StoreTest, FindsAndRemembersTheRegionOfABucket) {
  const auto store = Store();
  server_.Answer(301, ErrorXml("PermanentRedirect"), "x-amz-bucket-region: eu-west-3\r\n");
  server_.Answer(200);
  server_.Answer(200);
  store->Write("s3://lake/x", "hello");
  store->Write("s3://lake/y", "");
  auto requests = server_.requests();
  ASSERT_EQ(requests.size(), 3);
  EXPECT_THAT(requests[0].headers["authorization"], HasSubstr("/us-east-2/s3/"));
  EXPECT_EQ(requests[1].body, "hello");
  EXPECT_THAT(requests[2].headers["authorization"], HasSubstr("/eu-west-3/s3/"));
}

TEST_F(S3StoreTest, ListsEveryPageWithoutFolderMarkers) {
  server_.Answer(200,
                 ListXml({"logs/", "logs/a+b%2B%25"},
                         "<IsTruncated>true</IsTruncated><NextContinuationToken>t</NextContinuationToken>"));
  server_.Answer(200, ListXml({"logs/c"}));
  const auto objects = Store()->List("s3://lake/logs");
  ASSERT_EQ(objects.size(), 2);
  EXPECT_EQ(objects[0].location, "s3://lake/logs/a b+%");
  EXPECT_EQ(objects[1].modified, 2 * kMicrosPerSecond);
  EXPECT_THAT(server_.lines().at(0), HasSubstr("prefix=logs%2F"));
  EXPECT_THAT(server_.lines().at(1), HasSubstr("continuation-token=t"));
}

TEST_F(S3StoreTest, AListThatIsCutShortOrIsNoListFails) {
  server_.Answer(200, ListXml({"logs/a"}, "<IsTruncated>true</IsTruncated>"));
  EXPECT_THAT([] { Store()->List("s3://lake/logs"); }, Fails(ErrorCode::kStorage, "cut the list short"));
  server_.Answer(200, "<html><body>Sign in</body></html>");
  EXPECT_THAT([] { Store()->List("s3://lake/logs"); }, Fails(ErrorCode::kStorage, "not a list"));
}

TEST_F(S3StoreTest, StatFindsAFolderThatAPolicyHidesFromHead) {
  server_.Answer(403);
  server_.Answer(200, ListXml({"logs/a"}));
  EXPECT_TRUE(Store()->Stat("s3://lake/logs").value().is_folder);
  server_.Answer(403);
  server_.Answer(200, ListXml({}));
  EXPECT_THAT([] { Store()->Stat("s3://lake/logs"); }, Fails(ErrorCode::kPermissionDenied));
  server_.Answer(404);
  server_.Answer(200, ListXml({}));
  EXPECT_FALSE(Store()->Stat("s3://lake/logs"));
}

TEST_F(S3StoreTest, NeverJoinsTwoVersionsOfAnObject) {
  server_.Answer(206, "ab", "ETag: old\r\n");
  server_.Answer(206, "CD", "ETag: new\r\n");
  const auto file = Store()->Open("s3://lake/x", 4);
  EXPECT_EQ(Check(file->Read(2), "")->ToString(), "ab");
  EXPECT_THAT([&] { Check(file->Read(2), ""); }, Fails(ErrorCode::kStorage, "replaced"));
}

TEST_F(S3StoreTest, RefusesARangeOfTheWrongSize) {
  server_.Answer(200, "abcd");
  EXPECT_THAT([] { Check(Store()->Open("s3://lake/x", 4)->ReadAt(2, 2), ""); },
              Fails(ErrorCode::kStorage, "size"));
}

TEST_F(S3StoreTest, ErrorsSayWhatIsWrongAndHoldNoSecret) {
  const auto read = [] { Store()->Read("s3://lake/x", 1); };
  server_.Answer(404, ErrorXml("NoSuchBucket"));
  EXPECT_THAT(read, Fails(ErrorCode::kNotFound, "cannot read 's3://lake/x': there is no bucket 'lake'"));
  server_.Answer(404, ErrorXml("NoSuchKey"));
  EXPECT_THAT(read, Fails(ErrorCode::kNotFound, "no such object"));
  server_.Answer(403, ErrorXml("AccessDenied", "test-key test-token test-secret."));
  EXPECT_THAT(read, Fails(ErrorCode::kPermissionDenied, "AccessDenied: *** *** ***."));
  EXPECT_THAT(read, Fails(ErrorCode::kStorage, "the connection to S3 at " + server_.endpoint() + " failed"));
}

TEST_F(S3StoreTest, RefusesBeforeSendingAnything) {
  const auto with = [](const S3Options& options) { return [=] { Store(options)->Read("s3://lake/x"); }; };
  EXPECT_THAT(with({.encryption = "aes"}), Fails(ErrorCode::kInvalidConfig, "sse-kms"));
  EXPECT_THAT(with({.kms_key_id = "k"}), Fails(ErrorCode::kInvalidConfig, "kms_key_id"));
  EXPECT_THAT(with({.encryption = "sse-kms", .kms_key_id = "k\r\nx: y"}),
              Fails(ErrorCode::kInvalidConfig, "kms_key_id"));
  EXPECT_THAT(with({.endpoint = "http://me:pw@" + server_.endpoint().substr(7)}),
              Fails(ErrorCode::kInvalidConfig, "no user name"));
  EXPECT_THAT([] { Store()->Read("s3://key:se/cret@lake/x"); }, Fails(ErrorCode::kUsage, "no credentials"));
  EXPECT_THAT([] { Store()->Remove("s3://lake/"); }, Fails(ErrorCode::kStorage, "folder"));
  unsetenv("AWS_ACCESS_KEY_ID");
  unsetenv("AWS_SECRET_ACCESS_KEY");
  EXPECT_THAT(with({}), Fails(ErrorCode::kPermissionDenied, "no AWS credentials"));
  EXPECT_THAT(server_.lines(), IsEmpty());
}

TEST_F(S3StoreTest, TheS3VariableComesBeforeTheGeneralOne) {
  testing::ScriptedServer other;
  other.Answer(200, "other");
  setenv("AWS_ENDPOINT_URL_S3", (other.endpoint() + "/").c_str(), 1);
  EXPECT_EQ(Store()->Read("s3://lake/x"), "other");
  EXPECT_THAT(other.lines(), ElementsAre(StartsWith("GET /lake/x")));
}

}  // namespace
}  // namespace tarn::storage
