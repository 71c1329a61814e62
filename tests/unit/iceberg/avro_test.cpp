#include <arrow/util/compression.h>
#include <arrow/util/crc32.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <limits>

#include "iceberg/avro/container.h"
#include "iceberg/compression.h"
#include "iceberg/manifest_list.h"
#include "iceberg/manifest_reader.h"
#include "support/errors.h"
#include "support/test_table.h"

namespace tarn::iceberg::avro {
namespace {

using namespace std::string_literals;
using testing::Fails;

/// A file with one block, put together without our writer.
std::string Container(const std::string& schema, const std::string& codec, std::int64_t records,
                      const std::string& block) {
  const std::string sync(16, 's');
  Encoder out;
  out.Raw("Obj\x01\x04");
  for (const std::string& text : {"avro.schema"s, schema, "avro.codec"s, codec}) out.Bytes(text);
  out.Raw('\0' + sync);
  out.Long(records);
  out.Bytes(block);
  out.Raw(sync);
  return out.bytes();
}

void SkipAll(const std::string& file) {
  const ContainerReader reader(file);
  reader.ForEachRecord([&](Decoder& in) { in.Skip(reader.schema()); });
}

std::string Compress(arrow::Compression::type type, const std::string& bytes) {
  const auto codec = arrow::util::Codec::Create(type).ValueOrDie();
  const auto* input = reinterpret_cast<const std::uint8_t*>(bytes.data());
  std::string out(codec->MaxCompressedLen(std::ssize(bytes), input), '\0');
  out.resize(*codec->Compress(std::ssize(bytes), input, std::ssize(out),
                              reinterpret_cast<std::uint8_t*>(out.data())));
  return out;
}

TEST(AvroTest, NumbersAreZigZagVarints) {
  const std::vector<std::pair<std::int64_t, std::string>> vectors = {
      {0, "\0"s},       {-1, "\x01"},
      {1, "\x02"},      {-64, "\x7f"},
      {64, "\x80\x01"}, {std::numeric_limits<std::int64_t>::min(), std::string(9, '\xff') + "\x01"}};
  for (const auto& [value, bytes] : vectors) {
    Encoder out;
    out.Long(value);
    EXPECT_EQ(out.bytes(), bytes);
    EXPECT_EQ(Decoder(bytes).Long(), value);
  }
}

TEST(AvroTest, ReadsEveryCodec) {
  const std::string text(700000, 'x');
  Encoder record;
  record.Bytes(text);
  const std::string& plain = record.bytes();
  const std::uint32_t crc = __builtin_bswap32(arrow::internal::crc32(0, plain.data(), plain.size()));
  const std::string snappy = Compress(arrow::Compression::SNAPPY, plain);
  const std::map<std::string, std::string> blocks = {
      {"null", plain},
      {"deflate", Deflate(plain) + "end"},  // Python's writers leave part of zlib's checksum behind.
      {"snappy", snappy + std::string(reinterpret_cast<const char*>(&crc), sizeof crc)},
      {"zstandard", Compress(arrow::Compression::ZSTD, plain)}};
  for (const auto& [codec, block] : blocks) {
    std::string read;
    const std::string file = Container(R"("string")", codec, 1, block);
    ContainerReader(file).ForEachRecord([&](Decoder& in) { read = in.Bytes(); });
    EXPECT_TRUE(read == text) << codec;
  }
  EXPECT_THAT([&] { SkipAll(Container(R"("string")", "snappy", 1, snappy + "crc!")); },
              Fails(ErrorCode::kCorrupt));
  EXPECT_THAT([&] { SkipAll(Container(R"("string")", "xz", 1, plain)); },
              Fails(ErrorCode::kUnsupported, "codec"));
  EXPECT_TRUE(Decompressor(Codec::kGzip).Decompress(Compress(arrow::Compression::GZIP, text)) == text);
}

TEST(AvroTest, ResolvesByFieldIdWhateverTheNamesAndTheOrder) {
  const std::string schema = R"({"type": "record", "name": "m", "namespace": "other", "fields": [
    {"name": "manifest_path", "field-id": 9000, "type": {"type": "map", "values": {"type": "fixed", "name": "two", "size": 2}}},
    {"name": "a", "type": "other.two"},
    {"name": "b", "field-id": 502, "type": ["long", "null"]},
    {"name": "c", "type": {"type": "enum", "name": "e", "symbols": ["X"]}},
    {"name": "d", "field-id": 500, "type": {"type": "string"}}]})";
  const auto list =
      ParseManifestList(Container(schema, "null", 1, "\x02\x02kvv\0"s + "ww" + "\0\x0e"s + "\0"s + "\x04/m"));
  ASSERT_EQ(list.size(), 1);
  EXPECT_EQ(list[0].location, "/m");
  EXPECT_EQ(list[0].spec_id, 7);
  EXPECT_FALSE(list[0].counted);
}

TEST(AvroTest, RefusesCountsAndSchemasThatWouldNeverEnd) {
  Encoder huge;
  huge.Long(1L << 60);
  const auto read = [](const std::string& schema, std::int64_t records, const std::string& block) {
    return [=] { SkipAll(Container(schema, "null", records, block)); };
  };
  EXPECT_THAT(read(R"("null")", 1L << 60, ""), Fails(ErrorCode::kCorrupt, "more records"));
  EXPECT_THAT(read(R"("bytes")", 1, huge.bytes()), Fails(ErrorCode::kCorrupt, "too early"));
  EXPECT_THAT(read(R"({"type": "array", "items": "null"})", 1, huge.bytes()),
              Fails(ErrorCode::kCorrupt, "more items"));
  EXPECT_THAT(read(R"({"type": "record", "name": "r", "fields": [{"name": "f", "type": "r"}]})", 1, "x"),
              Fails(ErrorCode::kCorrupt, "recursive"));
  EXPECT_THAT(read(R"("long")", 1, "\x02\x02"), Fails(ErrorCode::kCorrupt, "after its last record"));
}

/// A manifest and its list, as plain Avro, so that damage gets past the decompressor.
struct Sample {
  Sample() {
    table.Append({testing::HourFile("a", 1), testing::HourFile("b", 2)});
    manifest = ReadManifestList(*table.store, table.version.metadata, table.snapshot()).at(0);
    for (const std::string& location : {manifest.location, table.snapshot().manifest_list}) {
      stored.push_back(table.store->Read(location));
      const ContainerReader reader(stored.back());
      std::string block;
      std::int64_t records = 0;
      reader.ForEachRecord([&](Decoder& in) {
        if (records++ == 0) block = Decoder(in).Raw(in.remaining());
        in.Skip(reader.schema());
      });
      plain.push_back(Container(reader.header().at("avro.schema"), "null", records, block));
    }
  }

  void Parse(int which, const std::string& bytes) const {
    if (which == 1) {
      ParseManifestList(bytes);
    } else {
      ParseManifest(bytes, table.version.metadata.spec(), manifest, MetricsChoice::All(),
                    [](ManifestEntry&) {});
    }
  }

  testing::TestTable table;
  ManifestFile manifest;
  std::vector<std::string> stored;
  std::vector<std::string> plain;
};

RC_GTEST_PROP(AvroTest, DamageIsAnErrorOfOursOrHarmless, ()) {
  static const Sample sample;
  const auto any_below = [](std::size_t end) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, end));
  };
  for (int round = 0; round < 30; ++round) {
    const int which = round % 2;
    std::string bytes = round % 3 == 0 ? sample.stored[which] : sample.plain[which];
    for (std::size_t flips = 1 + any_below(3); flips > 0; --flips) {
      // The records are the last few bytes, and get half of the damage.
      const std::size_t span = any_below(2) == 0 ? bytes.size() : 150;
      bytes[bytes.size() - 1 - any_below(span)] = static_cast<char>(any_below(256));
    }
    try {
      sample.Parse(which, bytes);
    } catch (const Error& error) {
      RC_ASSERT(error.code() == ErrorCode::kCorrupt || error.code() == ErrorCode::kUnsupported);
    }
  }
}

TEST(AvroTest, AFileThatIsCutAnywhereNeverGivesAShorterPlan) {
  const Sample sample;
  for (const int which : {0, 1}) {
    const std::string location =
        which == 0 ? sample.manifest.location : sample.table.snapshot().manifest_list;
    const std::string& whole = sample.stored[which];
    for (std::size_t size = 0; size < whole.size(); size += size + 400 < whole.size() ? 97 : 1) {
      sample.table.dir.Write(location, whole.substr(0, size));
      ASSERT_THAT([&] { sample.table.Plan(); }, Fails(ErrorCode::kCorrupt, location)) << size;
    }
    sample.table.dir.Write(location, whole);
  }
  EXPECT_EQ(sample.table.Plan().tasks.size(), 2);
}

}  // namespace
}  // namespace tarn::iceberg::avro
