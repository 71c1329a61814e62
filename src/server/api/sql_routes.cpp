// The routes that run SQL while the client waits.

#include <nlohmann/json.hpp>

#include "lake/state.h"
#include "query/workgroup/saved_result.h"
#include "server/api/export_formats.h"
#include "server/api/result_answer.h"
#include "server/api/result_events.h"
#include "server/api/routes.h"
#include "storage/scratch_file.h"

namespace tarn::server {
namespace {

using nlohmann::json;

query::Session SessionFor(Call& call, const json& body) {
  return query::Session(call.lake().state().Queries(), {.principal = call.lake().principal(),
                                                        .workgroup = body.value("workgroup", ""),
                                                        .database = body.value("database", ""),
                                                        .read_only = body.value("read_only", false)});
}

net::Response Query(Call& call) {
  const json body = ReadFields(call, {"sql", "workgroup", "database", "read_only"});
  return RespondWithResult(/*stream=*/false, [&](query::ResultSink& sink) {
    return SessionFor(call, body).Run(body.at("sql").get<std::string>(), sink, &call.cancel());
  });
}

net::Response Stream(Call& call) {
  const json body = ReadFields(call, {"sql", "workgroup", "database", "read_only", "export"});
  const auto run = body.value("export", false) ? &query::Session::Export : &query::Session::Run;
  const auto session = std::make_shared<query::Session>(SessionFor(call, body));
  const auto work = [&call, run, session, sql = body.at("sql").get<std::string>()](query::ResultSink& sink) {
    const query::Stats stats = std::invoke(run, *session, sql, sink, &call.cancel());
    return json{{"stats", WriteStats(stats)}};
  };
  return StreamedAnswer(work, [session](json& outcome) { outcome["database"] = session->database(); });
}

/// The file is whole before its first byte is sent, so that a failure can still be told.
net::Response Export(Call& call) {
  const json body = ReadFields(call, {"sql", "workgroup", "database", "read_only", "format"});
  const ExportFormat format = FindExportFormat(body.value("format", "parquet"));
  const auto file = std::make_shared<storage::ScratchFile>(call.lake().state().config.query.scratch_folder);
  const auto keep = [&, most = call.lake().state().config.server.result_size](std::string_view bytes) {
    if (std::cmp_greater(file->size() + std::ssize(bytes), most)) throw query::ResultTooLarge(most);
    file->Append(bytes);
  };
  query::Session session = SessionFor(call, body);
  query::Stats stats = format.write(session, body.at("sql").get<std::string>(), keep, &call.cancel());
  stats.warnings.clear();
  const auto stream = [file](const net::Sink& out) {
    std::string block;
    for (std::int64_t offset = 0; offset < file->size(); offset += std::ssize(block)) {
      block.resize(std::min<std::size_t>(kMiB, file->size() - offset));
      file->Read(offset, block);
      out(block);
    }
  };
  return {.content_type = format.content_type,
          .headers = {{"tarn-stats", WriteStats(stats).dump()}},
          .stream = stream};
}

net::Response ExportPolicy(Call& call) {
  return JsonResponse({{"script", call.lake().NewSession().ExportPolicy()}});
}

net::Response ApplyPolicy(Call& call) {
  const json body = ReadFields(call, {"script", "dry_run"});
  return WholeAnswer([&](query::ResultSink& sink) {
    call.lake().NewSession().ApplyPolicy(body.at("script").get<std::string>(), body.value("dry_run", false),
                                         sink, &call.cancel());
    return json::object();
  });
}

}  // namespace

void AddSqlRoutes(Context& context, Routes& routes) {
  const std::size_t limit = BodyLimitFor(context.lake.limits().sql_size);
  routes.insert(routes.end(),
                {
                    {"POST", "/api/v1/query", Query, NativeFailure, limit},
                    {"POST", "/api/v1/stream", Stream, NativeFailure, limit},
                    {"POST", "/api/v1/export", Export, NativeFailure, limit},
                    {"GET", "/api/v1/policy", ExportPolicy},
                    {"PUT", "/api/v1/policy", ApplyPolicy, NativeFailure, query::kPolicyFileFactor * limit},
                });
}

}  // namespace tarn::server
