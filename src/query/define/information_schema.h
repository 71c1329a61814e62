#pragma once

namespace duckdb {
class ClientContext;
}

namespace tarn::query {

/// A table's entry has this tag if INSERT can add to it.
inline constexpr const char* kInsertableTag = "insertable";

/// Makes DuckDB's information_schema tell of the lake alone, and truly. Call it once, before any query.
void AdaptInformationSchema(duckdb::ClientContext& context);

}  // namespace tarn::query
