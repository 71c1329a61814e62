#include "engine/errors.h"

#include <string>

namespace tarn::engine {
namespace {

constexpr const char* kCodeKey = "tarn_code";
constexpr const char* kMessageKey = "tarn_message";
constexpr const char* kHintKey = "tarn_hint";

}  // namespace

void ThrowThroughDuckDb(const Error& error) {
  throw duckdb::Exception({{kCodeKey, std::to_string(static_cast<int>(error.code()))},
                           {kMessageKey, error.what()},
                           {kHintKey, error.hint()}},
                          duckdb::ExceptionType::IO, error.what());
}

Error FromDuckDb(const duckdb::ErrorData& error) {
  const auto& extra = error.ExtraInfo();
  if (const auto code = extra.find(kCodeKey); code != extra.end()) {
    return {static_cast<ErrorCode>(std::stoi(code->second)), extra.at(kMessageKey), Hint{extra.at(kHintKey)}};
  }
  const std::string& message = error.RawMessage();
  using enum duckdb::ExceptionType;
  switch (error.Type()) {
    case PARSER:
    case SYNTAX:
    case BINDER:
    case CATALOG:
    case PARAMETER_NOT_RESOLVED:
    case PARAMETER_NOT_ALLOWED:
      return {ErrorCode::kInvalidSql, message};
    case INTERRUPT:
      return {ErrorCode::kCancelled, "cancelled"};
    case PERMISSION:
      return {ErrorCode::kPermissionDenied, message};
    case NOT_IMPLEMENTED:
      return {ErrorCode::kUnsupported, message};
    case OUT_OF_MEMORY:
      // The lines after the first advise settings that are locked here.
      return {ErrorCode::kLimitExceeded,
              "the query ran out of memory: " + message.substr(0, message.find('\n')),
              Hint{"raise query.memory or lower query.threads in tarn.yml"}};
    case INTERNAL:
    case FATAL:
      return {ErrorCode::kInternal, message.substr(0, message.find("\n\nStack Trace"))};
    default:
      return {ErrorCode::kQueryFailed, message};
  }
}

}  // namespace tarn::engine
