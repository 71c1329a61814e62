// A rule file, a zero byte, and the text of every field of an event.
#include "detect/options.h"
#include "detect/rules/rule_book.h"
#include "fuzz/fuzz.h"
#include "unit/detect/sigma_events.h"

namespace tarn::detect {
namespace {

void Try(std::string_view input) {
  const std::vector<RuleFile> files = {{"rule.yml", std::string(fuzz::TakeUntil(input, '\0'))}};
  const RuleBook book = ReadRuleBook(files, {}, Allowance(files, nullptr));
  std::vector<sigma::Condition> conditions;
  conditions.reserve(book.sigma.size());
  for (const SigmaRule& rule : book.sigma) conditions.push_back(rule.condition);
  sigma::Matcher matcher(conditions);
  sigma::TestEvent event;
  for (const std::string& field : matcher.fields()) event[field] = {std::string(input)};
  // The matcher treats a text that comes again in another way.
  const std::vector<sigma::TestEvent> events(3, event);
  sigma::TestBatch batch(matcher, events);
  fuzz::Require(matcher.Run(batch).size() % events.size() == 0, "equal events match differently");
}

}  // namespace
}  // namespace tarn::detect

void tarn::fuzz::Try(std::string_view input) { detect::Try(input); }
