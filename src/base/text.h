#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tarn {

constexpr char ToLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
std::string ToLower(std::string_view text);
bool EqualsIgnoreCase(std::string_view a, std::string_view b);

/// "1,234,567".
std::string FormatCount(std::int64_t count);

/// "1 file", "1,200 files".
std::string Counted(std::int64_t count, std::string_view noun);

/// "512 B", "1.5 MiB".
std::string FormatSize(std::uint64_t bytes);

/// Reads "4096", "128MB", "1.5 GiB". As in Iceberg and Athena, MB and MiB both mean 2^20 bytes.
std::optional<std::size_t> ParseSize(std::string_view text);

}  // namespace tarn
