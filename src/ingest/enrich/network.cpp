#include "ingest/enrich/network.h"

#include "catalog/external/text.h"

namespace tarn::ingest {

std::optional<Network> Network::Parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::optional<Address> address = Address::Parse(text.substr(0, slash));
  if (!address) return std::nullopt;
  if (slash == std::string_view::npos) return Network{*address};
  const auto written = catalog::external::ParseNumber<std::uint8_t>(text.substr(slash + 1));
  const int bits =
      written.value_or(0) + (text.find(':') == std::string_view::npos ? Address::kBitsBeforeIpv4 : 0);
  if (!written || bits > Address::kBits) return std::nullopt;
  return Network{address->Masked(bits), bits};
}

}  // namespace tarn::ingest
