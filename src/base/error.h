#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace tarn {

/// Stable: programs match the code, people read the message.
enum class ErrorCode : std::uint8_t {
  kUsage,          ///< The caller asked for something that makes no sense.
  kInvalidConfig,  ///< tarn.yml or a source definition is wrong.
  kInvalidInput,   ///< An input file cannot be read as logs.
  kInvalidSql,     ///< A statement does not parse or bind.
  kQueryFailed,    ///< A statement failed while it ran.
  kNotFound,
  kAlreadyExists,
  kPermissionDenied,
  kUnsupported,
  kLimitExceeded,
  kStorage,         ///< The disk or the object store failed.
  kCatalog,         ///< The catalog's database failed.
  kCorrupt,         ///< Something that the lake stored is damaged.
  kCommitConflict,  ///< Other writers won; nothing of this commit is visible.
  kCommitUnknown,   ///< The commit may have happened, so none of its files may be removed.
  kCancelled,
  kInternal,
};

/// The code as users see it, such as "NOT_FOUND".
std::string_view ErrorCodeName(ErrorCode code);

struct Hint {
  std::string text;
};

/// Names the thing, the cause and the remedy. Never quotes a secret or an event's contents.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message, Hint hint = {})
      : std::runtime_error(message), code_(code), hint_(std::move(hint.text)) {}

  ErrorCode code() const { return code_; }
  const std::string& hint() const { return hint_; }

 private:
  ErrorCode code_;
  std::string hint_;
};

}  // namespace tarn
