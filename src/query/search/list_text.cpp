// From a list file's bytes to its text.

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/util/utf8.h>

#include <optional>

#include "base/error.h"
#include "base/text.h"
#include "ingest/crawl/text_file.h"
#include "ingest/input/byte_stream.h"
#include "query/search/list_file.h"

namespace tarn::query {
namespace {

/// PowerShell's `>` and Excel's "Unicode text" write it, with a byte-order mark.
std::optional<std::string> FromUtf16(std::string_view bytes) {
  using std::string_view_literals::operator""sv;
  const bool little = bytes.starts_with("\xff\xfe") && !bytes.starts_with("\xff\xfe\0\0"sv);
  if ((!little && !bytes.starts_with("\xfe\xff")) || bytes.size() % 2 != 0) return std::nullopt;
  std::u16string units;
  for (std::size_t at = 2; at < bytes.size(); at += 2) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
    units += static_cast<char16_t>((byte(little) * 256) + byte(!little));
  }
  arrow::Result<std::string> text = arrow::util::UTF16StringToUTF8(units);
  return text.ok() ? std::optional(text.MoveValueUnsafe()) : std::nullopt;
}

}  // namespace

void search::CheckListSize(std::size_t size) {
  if (size <= kLongestList) return;
  throw Error(ErrorCode::kLimitExceeded, "the list is larger than " + FormatSize(kLongestList),
              Hint{"split it, or leave out the columns that hold no indicators"});
}

std::string DecodeListFile(std::string bytes) {
  search::CheckListSize(bytes.size());
  if (std::optional<std::string> text = FromUtf16(bytes)) return std::move(*text);
  const auto content = ingest::OpenContent(
      std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(bytes))), false);
  std::string text;
  std::string block(64 * kKiB, '\0');
  while (const std::size_t length = content->Read(block))
    search::CheckListSize(text.append(block, 0, length).size());
  std::string repaired;
  return std::string(ingest::AsUtf8(text, repaired));
}

}  // namespace tarn::query
