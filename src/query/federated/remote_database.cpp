#include "query/federated/remote_database.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "query/federated/postgres_database.h"
#include "query/federated/sqlite_database.h"

namespace tarn::query::federated {
namespace {

constexpr const char* kCatchUp = "CREATE OR REPLACE FOREIGN TABLE reads its columns anew";

}  // namespace

std::unique_ptr<RemoteDatabase> Connect(const FederatedServers& servers, const std::string& name,
                                        const Interrupted& interrupted) {
  const auto found = servers.find(ToLower(name));
  if (found == servers.end()) {
    throw Error(ErrorCode::kNotFound, fmt::format("tarn.yml names no server {:?}", name),
                Hint{servers.empty() ? "describe it in the file's `federation` section"
                                     : fmt::format("its `federation` section has: {}",
                                                   fmt::join(std::views::keys(servers), ", "))});
  }
  const auto& [known, server] = *found;
  return server.kind == FederatedServer::Kind::kPostgres ? OpenPostgres(known, server, interrupted)
                                                         : OpenSqlite(known, server, interrupted);
}

std::map<int, std::size_t> MatchColumns(const RemoteDatabase& database, const RemoteScan& scan,
                                        const std::vector<RemoteColumn>& columns) {
  const std::string table = fmt::format("{} on server {}", scan.table.remote.ToString(), scan.table.server);
  if (columns.empty()) {
    throw Error(ErrorCode::kNotFound, fmt::format("there is no longer a table {}", table),
                Hint{"if it was renamed, CREATE OR REPLACE FOREIGN TABLE can follow it"});
  }
  std::map<int, std::size_t> positions;
  for (const int id : scan.column_ids) {
    const iceberg::Field& wanted = scan.table.schema.fields.at(id);
    const auto found = std::ranges::find(columns, wanted.name, &RemoteColumn::name);
    if (found == columns.end()) {
      throw Error(ErrorCode::kNotFound,
                  fmt::format("{} no longer has a column {:?} that Tarn may read", table, wanted.name),
                  Hint{kCatchUp});
    }
    if (!database.Converts(*found, wanted.type)) {
      throw Error(ErrorCode::kQueryFailed,
                  fmt::format("column {:?} of {} has become {}, which cannot be read as {}", wanted.name,
                              table, found->remote_type, TypeSql(wanted.type)),
                  Hint{kCatchUp});
    }
    positions[id] = static_cast<std::size_t>(found - columns.begin());
  }
  return positions;
}

Error Misfit(const Definition& table, const iceberg::Field& column, std::string_view found) {
  const bool text = column.type.id == iceberg::TypeId::kString;
  return {
      ErrorCode::kQueryFailed,
      fmt::format("column {:?} of {} on server {} holds {}, which cannot be read as {}", column.name,
                  table.remote.ToString(), table.server, found, TypeSql(column.type)),
      Hint{fmt::format("correct the value, or declare the column as {} with CREATE OR REPLACE FOREIGN TABLE",
                       text ? "binary" : "string")}};
}

}  // namespace tarn::query::federated
