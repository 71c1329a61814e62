#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "index/fields.h"
#include "query/search/indicator.h"

namespace tarn::query::search {

/// Whether indicators of a kind are looked for in fields of a kind.
bool IsLookedFor(Kind indicator, index::FieldKind field);

/// Whether an event's path, or its whole URL, is a URL indicator's path or lies under it.
bool PathAgrees(const Indicator& url, std::string_view seen);

struct Found {
  std::uint32_t indicator = 0;
  /// Where in the cell, after this many layers of its escapes are undone.
  std::uint32_t at = 0;
  std::uint8_t layer = 0;
  /// The cell has a URL's host and no path, so the rest of the event decides.
  bool host_only = false;
};

/// The cell or, of a long one, the part around what was found.
std::string Excerpt(std::string_view cell, const Found& found);

/// Finds indicators in a cell, in a time that does not grow with their number. It finds nothing that
/// ProbeFor() would rule out. Thread-safe.
class Matcher {
 public:
  /// Must not outlive `indicators`.
  explicit Matcher(const std::vector<Indicator>& indicators);
  ~Matcher();
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;

  const std::vector<Indicator>& indicators() const { return indicators_; }
  bool Has(Kind kind) const { return (kinds_ >> static_cast<unsigned>(kind) & 1U) != 0; }
  /// Whether one is like `DOMAIN\account`.
  bool has_accounts() const { return has_accounts_; }
  bool LooksIn(index::FieldKind field) const;

  /// Appends to `found`, maybe one indicator several times. With `deep` it also reads the cell as free text,
  /// through the escapes of JSON and URLs.
  void Match(std::string_view cell, index::FieldKind field, bool deep, std::vector<Found>& found) const;

 private:
  struct Tables;
  class Look;

  const std::vector<Indicator>& indicators_;
  unsigned kinds_ = 0;
  bool has_accounts_ = false;
  std::unique_ptr<Tables> tables_;
};

}  // namespace tarn::query::search
