#include "base/error.h"

namespace tarn {

std::string_view ErrorCodeName(ErrorCode code) {
  switch (code) {
    case ErrorCode::kUsage:
      return "USAGE";
    case ErrorCode::kInvalidConfig:
      return "INVALID_CONFIG";
    case ErrorCode::kInvalidInput:
      return "INVALID_INPUT";
    case ErrorCode::kInvalidSql:
      return "INVALID_SQL";
    case ErrorCode::kQueryFailed:
      return "QUERY_FAILED";
    case ErrorCode::kNotFound:
      return "NOT_FOUND";
    case ErrorCode::kAlreadyExists:
      return "ALREADY_EXISTS";
    case ErrorCode::kPermissionDenied:
      return "PERMISSION_DENIED";
    case ErrorCode::kUnsupported:
      return "UNSUPPORTED";
    case ErrorCode::kLimitExceeded:
      return "LIMIT_EXCEEDED";
    case ErrorCode::kStorage:
      return "STORAGE";
    case ErrorCode::kCatalog:
      return "CATALOG";
    case ErrorCode::kCorrupt:
      return "CORRUPT";
    case ErrorCode::kCommitConflict:
      return "COMMIT_CONFLICT";
    case ErrorCode::kCommitUnknown:
      return "COMMIT_UNKNOWN";
    case ErrorCode::kCancelled:
      return "CANCELLED";
    case ErrorCode::kInternal:
      break;
  }
  return "INTERNAL";
}

}  // namespace tarn
