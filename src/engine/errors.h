#pragma once

#include <duckdb/common/error_data.hpp>
#include <utility>

#include "base/error.h"

namespace tarn::engine {

/// Throws `error` in a form whose code and hint survive the trip through DuckDB, which keeps only text.
[[noreturn]] void ThrowThroughDuckDb(const Error& error);

/// Our error for one of DuckDB's, or the very one that ThrowThroughDuckDb() was given.
Error FromDuckDb(const duckdb::ErrorData& error);

/// Wraps the part of a DuckDB callback that may throw our errors.
template <typename Function>
decltype(auto) InsideDuckDb(Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (const Error& error) {
    ThrowThroughDuckDb(error);
  }
}

/// Wraps a call into DuckDB, so that only our errors leave it.
template <typename Function>
decltype(auto) CallDuckDb(Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (const duckdb::Exception& exception) {
    throw FromDuckDb(duckdb::ErrorData(exception));
  }
}

}  // namespace tarn::engine
