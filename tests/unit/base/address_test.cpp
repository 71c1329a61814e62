#include "base/address.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>

namespace tarn {
namespace {

TEST(Address, TakesWhatTheCLibraryDoes) {
  const std::vector<std::string> parts = {"0", "1", "01", "10", "255", "256", "1000", "", "ffff", "a", " 1"};
  int taken = 0;
  const auto check = [&](const std::string& text) {
    Address expected{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}};
    const bool valid = inet_pton(AF_INET, text.c_str(), &expected.bytes[12]) == 1 ||
                       inet_pton(AF_INET6, text.c_str(), expected.bytes.data()) == 1;
    const std::optional<Address> address = Address::Parse(text);
    ASSERT_EQ(address.has_value(), valid) << text;
    if (!address) return;
    ++taken;
    EXPECT_EQ(address->bytes, expected.bytes) << text;
  };
  for (const std::string& first : parts) {
    for (const std::string& last : parts) {
      for (const char* middle : {"", ".", ".2.", ".2.3.", ".2.3.4.", "::", "::ffff:1.2.3.", ":2:3:4:5:6:7:"})
        check(std::string(first).append(middle).append(last));
    }
  }
  EXPECT_GT(taken, 100);
  EXPECT_FALSE(Address::Parse(std::string_view("::1\0x", 5)));
}

}  // namespace
}  // namespace tarn
