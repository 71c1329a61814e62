#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "lake/lists.h"
#include "server/api/result_answer.h"
#include "server/api/routes.h"

namespace tarn::server {
namespace {

using nlohmann::json;
using query::SearchRequest;
using Texts = std::vector<std::string>;

/// JSON spells a line's end, a tab and a quote in two bytes.
constexpr std::size_t kLongestBody = (2 * query::kLongestList) + kMiB;

std::optional<query::ListText> ListOf(const json& body) {
  if (body.contains("text")) return query::ListText{body.at("text"), body.value("column", "")};
  if (body.contains("column"))
    throw Error(ErrorCode::kUsage, "`column` is for a list that is given as `text`");
  return std::nullopt;
}

/// By the place of the key's value among `names`, of which the first is the default.
template <typename Enum>
Enum Choice(const json& body, const std::string& key, const Texts& names) {
  const auto found = std::ranges::find(names, body.value(key, names[0]));
  if (found == names.end()) {
    throw Error(
        ErrorCode::kUsage,
        fmt::format("`{}` is {} or {}", key, fmt::join(names.begin(), names.end() - 1, ", "), names.back()));
  }
  return static_cast<Enum>(found - names.begin());
}

bool Streams(const Call& call) { return call.Query("stream") == "true"; }

net::Response Search(Call& call) {
  const json body =
      ReadFields(call, {"values", "text", "column", "lists", "lenient", "tables", "since", "until", "deep",
                        "view", "limit", "newest_first", "events", "workgroup"});
  const auto request = std::make_shared<SearchRequest>(SearchRequest{
      .values = body.value("values", Texts()),
      .list = ListOf(body),
      .saved_lists = body.value("lists", Texts()),
      .lenient = body.value("lenient", false),
      .tables = body.value("tables", Texts()),
      .range = ReadTimeRange(Optional(body, "since"), Optional(body, "until"), ""),
      .deep = body.value("deep", false),
      .view = Choice<SearchRequest::View>(body, "view", {"timeline", "summary", "fields", "histogram"}),
      .limit = Optional<std::int64_t>(body, "limit"),
      .newest_first = body.value("newest_first", false),
      .whole_events = body.value("events", false),
      .workgroup = body.value("workgroup", ""),
      .cancel = &call.cancel()});
  return RespondWithResult(Streams(call), [&call, request](query::ResultSink& sink) {
    return call.lake().Search(*request, sink);
  });
}

/// For work that scans nothing.
net::Response Respond(Call& call, std::function<void(const Lake&, query::ResultSink&)> work) {
  return RespondWithResult(Streams(call), [&call, work = std::move(work)](query::ResultSink& sink) {
    work(call.lake(), sink);
    return query::Stats();
  });
}

net::Response SaveList(Call& call) {
  const json body = ReadFields(
      call, {"values", "text", "column", "lenient", "mode", "description", "level", "window", "share"});
  const auto change = std::make_shared<lake::ListChange>(
      lake::ListChange{.name = call.Path("name"),
                       .values = body.value("values", Texts()),
                       .list = ListOf(body),
                       .lenient = body.value("lenient", false),
                       .mode = Choice<lake::ListChange::Mode>(body, "mode", {"replace", "add", "remove"}),
                       .description = Optional(body, "description"),
                       .level = Optional(body, "level"),
                       .window = Optional(body, "window"),
                       .share = Optional<Texts>(body, "share")});
  return Respond(
      call, [change](const Lake& lake, query::ResultSink& sink) { lake::SaveList(lake, *change, sink); });
}

template <auto Work>
net::Response OnList(Call& call) {
  return Respond(call, [name = call.Path("name")](const Lake& lake, query::ResultSink& sink) {
    Work(lake, name, sink);
  });
}

}  // namespace

void AddSearchRoutes(Routes& routes) {
  routes.insert(routes.end(),
                {
                    {"POST", "/api/v1/search", Search, NativeFailure, kLongestBody},
                    {"GET", "/api/v1/lists", [](Call& call) { return Respond(call, lake::ListLists); }},
                    {"GET", "/api/v1/lists/{name}", OnList<lake::ShowList>},
                    {"PUT", "/api/v1/lists/{name}", SaveList, NativeFailure, kLongestBody},
                    {"DELETE", "/api/v1/lists/{name}", OnList<lake::DropList>},
                });
}

}  // namespace tarn::server
