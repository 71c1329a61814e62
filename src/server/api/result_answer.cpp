#include "server/api/result_answer.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "query/result_json.h"
#include "server/api/result_events.h"
#include "server/router.h"

namespace tarn::server {
namespace {

using nlohmann::json;

constexpr std::size_t kLongestAnswer = 64 * kMiB;

/// Keeps a script's last result, and all its notices.
class Answer final : public query::ResultSink {
 public:
  void Begin(const query::ResultHeader& header) override {
    rows_.clear();
    rest_["columns"] = rest_["types"] = json::array();
    for (const query::Column& column : header.row.children) {
      rest_["columns"].push_back(column.name);
      rest_["types"].push_back(column.type);
    }
  }

  void Row(const query::Value& row) override {
    rows_ += rows_.empty() ? "[" : ",[";
    for (std::size_t i = 0; i < row.size(); ++i) (rows_ += i == 0 ? "" : ",") += query::ToJson(row[i]);
    rows_ += ']';
    if (rows_.size() > kLongestAnswer) {
      throw Error(
          ErrorCode::kLimitExceeded, "the result is longer than " + FormatSize(kLongestAnswer),
          Hint{"ask for it as a stream; for SQL, POST /api/v1/queries gives any result page by page"});
    }
  }

  void End() override {}
  void Notify(const query::Notice& notice) override {
    rest_["notices"].push_back({{"warning", notice.warning}, {"message", notice.message}});
  }

  net::Response Respond(const json& more) {
    rest_.update(more);
    net::Response response = JsonResponse(rest_);
    response.body.resize(response.body.rfind('}'));
    fmt::format_to(std::back_inserter(response.body), ",\"rows\":[{}]}}\n", rows_);
    return response;
  }

 private:
  json rest_ = {{"columns", json::array()}, {"types", json::array()}, {"notices", json::array()}};
  std::string rows_;
};

}  // namespace

net::Response WholeAnswer(const ResultWork& work) {
  Answer answer;
  return answer.Respond(work(answer));
}

net::Response StreamedAnswer(ResultWork work, std::function<void(json&)> finish) {
  auto stream = [work = std::move(work), finish = std::move(finish)](const net::Sink& out) {
    EventWriter events(out);
    json outcome;
    try {
      outcome = work(events);
    } catch (const Error& error) {
      outcome = json::parse(NativeFailure(FailureOf(error)).body);
    }
    if (finish) finish(outcome);
    events.Finish(outcome);
  };
  return {.content_type = "application/x-ndjson", .stream = std::move(stream)};
}

net::Response RespondWithResult(bool stream, std::function<query::Stats(query::ResultSink&)> run) {
  ResultWork work = [run = std::move(run)](query::ResultSink& sink) {
    const query::Stats stats = run(sink);
    return json{{"stats", WriteStats(stats)}};
  };
  return stream ? StreamedAnswer(std::move(work)) : WholeAnswer(work);
}

}  // namespace tarn::server
