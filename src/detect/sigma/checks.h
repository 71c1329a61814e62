#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "detect/sigma/node.h"

// The tests that a search for literals cannot settle. Each takes time linear in the texts.
namespace tarn::detect::sigma {

using Texts = std::span<const std::string_view>;

/// Decimal as in JSON, or hexadecimal after 0x. Exact for integers of 64 bits.
std::optional<long double> ParseNumber(std::string_view text);

bool Passes(const Comparison& comparison, std::string_view text);

/// `scratch` is only to spare allocations.
bool Passes(const Regex& regex, bool cased, std::string_view text, std::string& scratch);

/// Whether one of `sought` stands in one of `texts`.
bool Passes(const Reference& reference, Texts texts, Texts sought);

}  // namespace tarn::detect::sigma
