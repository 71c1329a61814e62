#include "query/search/indicator_list.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "query/search/list_file.h"

namespace tarn::query::search {

void IndicatorList::AddValue(const std::string& value, bool lenient) {
  Indicator indicator = ReadIndicator(value, lenient);
  if (indicator.kind == Kind::kInvalid) {
    const bool could = ReadIndicator(value, /*lenient=*/true).kind != Kind::kInvalid;
    throw Error(ErrorCode::kUsage, fmt::format("{} is invalid: {}", Quoted(value), indicator.fault),
                Hint{could ? "--lenient looks for it just as it is written" : ""});
  }
  Add(std::move(indicator));
}

void IndicatorList::AddFile(const ListText& file, bool lenient) {
  std::ranges::move(ReadListFile(file, lenient, [&](Indicator entry) { Add(std::move(entry)); }),
                    std::back_inserter(notes_));
}

void IndicatorList::Add(Indicator indicator) {
  if (indicator.kind == Kind::kInvalid) {
    invalid_.push_back(std::move(indicator));
  } else if (values_.insert(indicator.value).second) {
    valid_.push_back(std::move(indicator));
  }
  if (valid_.size() + invalid_.size() > kMostIndicators) {
    throw Error(ErrorCode::kLimitExceeded,
                fmt::format("there are more than {} indicators", FormatCount(kMostIndicators)),
                Hint{"split the list"});
  }
}

std::string IndicatorList::ToText(std::size_t longest) const {
  std::string text;
  for (std::size_t i = 0; i < valid_.size(); ++i) {
    if (text.size() > longest) return fmt::format("{} and {} more", text, valid_.size() - i);
    const Indicator& each = valid_[i];
    text += each.kind == Kind::kWords ? " '" + each.value + "'" : " " + each.value;
  }
  return text;
}

void IndicatorList::Report(ResultSink& sink) const {
  for (const std::string& note : notes_) sink.Notify({.message = note});
  const auto international = std::ranges::find_if(valid_, [](const Indicator& indicator) {
    return (indicator.kind == Kind::kDomain || indicator.kind == Kind::kUrl) &&
           std::ranges::any_of(indicator.key, [](unsigned char c) { return c >= 0x80; });
  });
  if (international != valid_.end()) {
    sink.Notify({.message = fmt::format("logs spell a domain such as {} with xn--, so give that spelling too",
                                        Quoted(international->key))});
  }
  for (const Indicator& entry : invalid_)
    sink.Notify(
        {.warning = true, .message = fmt::format("left out {}, {}", Quoted(entry.given), entry.fault)});
  if (valid_.empty()) throw Error(ErrorCode::kInvalidInput, "the list has no valid indicator");
}

}  // namespace tarn::query::search
