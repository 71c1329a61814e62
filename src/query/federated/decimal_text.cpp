#include "query/federated/decimal_text.h"

#include <algorithm>

namespace tarn::query::federated {

std::optional<iceberg::Int128> ParseDecimal(std::string_view text, const iceberg::Type& type) {
  const bool negative = text.starts_with('-');
  if (negative) text.remove_prefix(1);
  const std::size_t point = std::min(text.find('.'), text.size());
  if (point == 0) return std::nullopt;
  std::string_view whole = text.substr(0, point);
  std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  while (whole.starts_with('0')) whole.remove_prefix(1);
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  if (std::ssize(whole) > type.precision - type.scale || std::ssize(fraction) > type.scale)
    return std::nullopt;

  std::string digits = std::string(whole).append(fraction);
  digits.resize(whole.size() + static_cast<std::size_t>(type.scale), '0');
  iceberg::Int128 unscaled = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return std::nullopt;
    unscaled = (unscaled * 10) + (digit - '0');
  }
  return negative ? -unscaled : unscaled;
}

}  // namespace tarn::query::federated
