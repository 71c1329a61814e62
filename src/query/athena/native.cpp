#include "query/athena/native.h"

#include "base/error.h"
#include "ingest/decode/json_text.h"

namespace tarn::query::athena {

void Reject(const std::string& message) { throw Error(ErrorCode::kQueryFailed, message); }

std::string ToUtf8(std::string_view bytes) { return ingest::RepairText(bytes, false); }

const std::vector<Native>& Natives() {
  static const std::vector<Native> all = [] {
    std::vector<Native> natives;
    for (const auto part : {AddressNatives(), JsonNatives(), TextNatives(), TimeNatives(), UrlNatives()})
      natives.insert(natives.end(), part.begin(), part.end());
    return natives;
  }();
  return all;
}

}  // namespace tarn::query::athena
