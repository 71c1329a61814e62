#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "query/result.h"
#include "query/search/indicator.h"
#include "query/search/request.h"

namespace tarn::query::search {

/// Gathers indicators, each once, in the order in which they come. Past kMostIndicators it throws
/// kLimitExceeded.
class IndicatorList {
 public:
  /// Throws kUsage if it is invalid.
  void AddValue(const std::string& value, bool lenient);
  /// Invalid entries are set aside. Throws kInvalidInput for what is no list, or leaves its column in doubt.
  void AddFile(const ListText& file, bool lenient);
  /// An invalid one's fault should say where it stood.
  void Add(Indicator indicator);

  const std::vector<Indicator>& valid() const { return valid_; }
  const std::vector<Indicator>& invalid() const { return invalid_; }

  /// For the audit log: the values, each after a space, up to about `longest` bytes. They are refanged, so
  /// that an erasure finds them there.
  std::string ToText(std::size_t longest) const;

  /// Says how files were read, and warns of each invalid entry. Throws kInvalidInput if none is valid.
  void Report(ResultSink& sink) const;

 private:
  std::vector<Indicator> valid_;
  std::vector<Indicator> invalid_;
  std::unordered_set<std::string> values_;
  std::vector<std::string> notes_;
};

}  // namespace tarn::query::search
