#include <arpa/inet.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <nlohmann/json.hpp>

#include "ingest/decode/wide_block.h"
#include "ingest/input/framer.h"
#include "ingest/mapping/conversions.h"

namespace tarn::ingest {
namespace {

std::string Joined(const std::vector<std::string>& pieces, std::size_t most) {
  std::string text;
  for (auto count = *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, most)); count > 0; --count)
    text += *rc::gen::elementOf(pieces);
  return text;
}

Value Converted(const std::string& text, ValueType type) {
  static Arena arena;
  const Value in = Value::Of(arena.Copy(text), 1);
  Value out;
  Convert(&in, 1, type, arena, &out);
  return out;
}

TEST(Properties, AnIpv4AddressIsWhatTheSystemTakesForOne) {
  const std::vector<std::string> octets = {"",     "0",   "00",  "01",  "9",   "10",  "99",  "100",
                                           "199",  "200", "249", "250", "255", "256", "260", "300",
                                           "1000", "a",   "/",   ":",   "1.1", "\xc3"};
  for (const std::string& a : octets) {
    for (const std::string& b : octets) {
      for (const std::string& text : {fmt::format("{}.{}.2.3", a, b), fmt::format("255.255.{}.{}", a, b),
                                      fmt::format("{}.1.{}", a, b)}) {
        in_addr address{};
        EXPECT_EQ(!Converted(text, ValueType::kIp).null(), inet_pton(AF_INET, text.c_str(), &address) == 1)
            << text;
      }
    }
  }
}

TEST(Properties, WholeNumbersReadBackAndNothingElsePassesForOne) {
  EXPECT_TRUE(rc::check([](std::int64_t bits) {
    const std::int64_t number = bits >> *rc::gen::inRange(0, 64);
    std::string text = std::to_string(number);
    const Value value = Converted(text, ValueType::kLong);
    RC_ASSERT(value.slot() == 1 && value.integer == number);
    text[*rc::gen::inRange<std::size_t>(0, text.size())] =
        *rc::gen::element('/', ':', ' ', 'e', '\xb5', '\0');
    RC_ASSERT(Converted(text, ValueType::kLong).null());
  }));
}

std::vector<std::string> FramesOf(const std::string& text, std::size_t step) {
  const FormatSpec format{.records_keys = {"R", "a.R"}, .time_fields = {"t"}};
  const auto framer = MakeJsonFramer(format, {});
  std::vector<std::string> found;
  Arena arena;
  for (std::size_t start = 0, end = 0;;) {
    end = std::min(end + step, text.size());
    std::vector<Frame> frames;
    const std::size_t done =
        framer->Split(arena.Copy(text.substr(start, end - start)), end == text.size(), frames);
    for (const Frame& frame : frames) {
      found.push_back(fmt::format("{}-{} line {} fault {} spaced {}", start + frame.begin, start + frame.end,
                                  frame.line, static_cast<int>(frame.fault),
                                  frame.fault == FrameFault::kNone && frame.form.spaced));
    }
    if (start + done == text.size() && end == text.size()) return found;
    start += done;
  }
}

TEST(Properties, FramesDependNeitherOnWhereChunksEndNorOnTheProcessor) {
  const std::string filler(150, 'x');
  EXPECT_TRUE(rc::check([&] {
    const std::string text =
        Joined({"{", "}", "}", "[", "]", "\"", "\\", "\n", "\n", " ", ",", "{\"R\":[", "\"a\":", filler,
                "{\"a\":\"" + filler + "\\\\\\\"}\"}", "\n{", "{\"t\":1}", "\"R\":[", "\"a\":{"},
               200);
    const std::vector<std::string> frames = FramesOf(text, text.size());
    RC_ASSERT(FramesOf(text, *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 700))) == frames);
    const bool wide = std::exchange(use_wide_blocks, false);
    const std::vector<std::string> narrow = FramesOf(text, text.size());
    use_wide_blocks = wide;
    RC_ASSERT(narrow == frames);
  }));
}

TEST(Properties, ARecordIsAcceptedExactlyIfItIsJson) {
  const FormatSpec format;
  FieldTree fields(true);
  fields.Add("a.a");
  fields.Freeze();
  const Layouts layouts(format, fields);
  RecordDecoder decoder(format, layouts, fields, {}, false);
  Batch batch(fields);
  const std::string sound =
      R"({"b":[1,-2.5e3,{"c":null},[]],"a":{"a":"x\ny","d":true},"e":{"f":"\u00e9"},"g":false})";
  const auto check = [&](const std::string& text) {
    batch.Clear();
    const bool accepted = decoder.Decode(batch.arena().Copy(text), {.spaced = true}, batch);
    EXPECT_EQ(accepted, nlohmann::json::accept(text)) << text;
  };
  for (std::size_t at = 0; at < sound.size(); ++at) {
    check(std::string(sound).erase(at, 1));
    for (const char c : std::string_view("{}[]\",: 0x\\\t\x01")) {
      check(std::string(sound).insert(at, 1, c));
      check(std::string(sound).replace(at, 1, 1, c));
    }
  }
}

}  // namespace
}  // namespace tarn::ingest
