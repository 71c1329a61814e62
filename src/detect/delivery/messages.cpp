#include "detect/delivery/messages.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/characters.h"
#include "base/crypto.h"
#include "base/text.h"
#include "base/uuid.h"

namespace tarn::detect {
namespace {

using Json = nlohmann::json;

// Slack and SNS count characters in these, and a count of bytes is never less.
constexpr std::size_t kSlackHeader = 150;
constexpr std::size_t kSlackText = 3000;
constexpr std::size_t kSnsSubject = 99;
/// 256 KiB, less room for the attributes, which count too.
constexpr std::size_t kSnsMessage = std::size_t{254} << 10;
constexpr std::size_t kLine = 300;

constexpr std::string_view kEllipsis = "...";

enum class Markup : std::uint8_t { kNone, kSlack };

/// One line of at most `most` bytes, cut between characters.
std::string LineOf(std::string_view text, std::size_t most, Markup markup = Markup::kNone) {
  std::string line;
  while (!text.empty()) {
    const Character next = FirstCharacter(text);
    std::string_view spelt = next.valid && !IsControl(next.code) ? text.substr(0, next.length) : " ";
    if (markup == Markup::kSlack) {
      if (spelt == "&") spelt = "&amp;";
      if (spelt == "<") spelt = "&lt;";
      if (spelt == ">") spelt = "&gt;";
      if (text.starts_with("://")) spelt = "[:]";
    }
    if (line.size() + spelt.size() + kEllipsis.size() > most) return line.append(kEllipsis);
    line += spelt;
    text.remove_prefix(next.length);
  }
  return line;
}

std::string SeverityOf(const StoredAlert& alert) {
  std::string severity(NameOf(alert.level));
  severity[0] = static_cast<char>(severity[0] - ('a' - 'A'));
  return severity;
}

std::string HeadlineOf(const StoredAlert& alert) { return SeverityOf(alert) + ": " + alert.title; }

Json PlainText(const std::string& text) { return {{"type", "plain_text"}, {"text", text}, {"emoji", false}}; }

std::string SlackFields(const StoredAlert& alert) {
  constexpr std::size_t kRoomForTheRest = 40;
  std::string lines;
  std::int64_t left = std::ssize(alert.fields);
  for (const auto& [name, value] : alert.fields) {
    const std::string line = LineOf(name + ": " + value.substr(0, kLine), kLine, Markup::kSlack);
    if (lines.size() + line.size() + kRoomForTheRest > kSlackText)
      return lines + "and " + Counted(left, "more field");
    lines += line + (--left > 0 ? "\n" : "");
  }
  return lines;
}

/// A Detection Finding with no evidence.
std::string BriefFinding(const StoredAlert& alert, const std::string& message) {
  const Json analytic = {{"uid", LineOf(alert.rule_id, kLine)}, {"type_id", 1}};
  const Json finding = {
      {"category_uid", 2},
      {"class_uid", 2004},
      {"activity_id", 1},
      {"type_uid", 200401},
      {"time", alert.first_seen / kMicrosPerMilli},
      {"severity_id", static_cast<int>(alert.level) + 1},
      {"severity", SeverityOf(alert)},
      {"count", alert.count},
      {"message", message},
      {"finding_info", {{"uid", alert.id}, {"title", LineOf(alert.title, kLine)}, {"analytic", analytic}}},
      {"metadata", {{"version", "1.8.0"}, {"product", {{"name", "Tarn"}}}}}};
  return finding.dump();
}

}  // namespace

std::string SlackMessageOf(const StoredAlert& alert) {
  const auto line = [](const std::string& text, std::size_t most) {
    return LineOf(text, most, Markup::kSlack);
  };
  const std::string headline = line(HeadlineOf(alert), kSlackHeader);
  Json blocks = Json::array();
  blocks.push_back({{"type", "header"}, {"text", PlainText(headline)}});
  for (const std::string& text :
       {line(alert.notice, kSlackText), line(alert.description, kSlackText), SlackFields(alert)}) {
    if (!text.empty()) blocks.push_back({{"type", "section"}, {"text", PlainText(text)}});
  }
  Json facts = Json::array();
  for (const std::string& fact :
       {fmt::format("{} from {}{}{}", Counted(alert.count, "event"), FormatTime(alert.first_seen),
                    alert.tables.empty() ? "" : " in ", fmt::join(alert.tables, ", ")),
        fmt::format("Rule {}{}{}", alert.rule_id, alert.rule_author.empty() ? "" : " by ", alert.rule_author),
        "Alert " + alert.id})
    facts.push_back(PlainText(line(fact, kSlackText)));
  blocks.push_back({{"type", "context"}, {"elements", std::move(facts)}});
  const Json message = {{"text", headline},
                        {"mrkdwn", false},
                        {"unfurl_links", false},
                        {"unfurl_media", false},
                        {"blocks", std::move(blocks)}};
  return message.dump();
}

std::string ShortFindingOf(const StoredAlert& alert) {
  return BriefFinding(alert, "The whole alert is too large for this destination, and is in system.alerts.");
}

storage::SnsMessage SnsMessageOf(const StoredAlert& alert) {
  storage::SnsMessage message{.subject = LineOf(HeadlineOf(alert), kSnsSubject),
                              .body = alert.ocsf.size() <= kSnsMessage ? alert.ocsf : ShortFindingOf(alert),
                              .attributes = {{"alert_id", alert.id},
                                             {"level", std::string(NameOf(alert.level))},
                                             {"rule_id", LineOf(alert.rule_id, kLine)}},
                              // A group's name takes only some characters.
                              .group = Sha256(alert.rule_id),
                              .deduplication_id = alert.id};
  // SNS refuses an empty one, and a data filter may hide the rule.
  std::erase_if(message.attributes, [](const auto& attribute) { return attribute.second.empty(); });
  return message;
}

StoredAlert TestAlert() {
  StoredAlert alert{.id = "test-" + NewUuid(),
                    .title = "Test of a Tarn destination",
                    .level = Level::kInformational,
                    .rule_id = "destination_test",
                    .description = "Sent by `tarn destinations test`. Nothing was detected.",
                    .count = 1,
                    .first_seen = Now() / kMicrosPerSecond * kMicrosPerSecond};
  alert.ocsf = BriefFinding(alert, alert.description);
  return alert;
}

}  // namespace tarn::detect
