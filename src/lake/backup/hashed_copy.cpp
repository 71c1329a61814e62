#include "lake/backup/hashed_copy.h"

#include <arrow/io/interfaces.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>

#include "base/limits.h"
#include "storage/arrow_status.h"
#include "storage/system_error.h"

namespace tarn::lake::backup {
namespace {

constexpr std::int64_t kPieceSize = 8 * kMiB;

void Require(int openssl_result) {
  if (openssl_result != 1) throw Error(ErrorCode::kInternal, "OpenSSL failed");
}

}  // namespace

Content ReadAndHash(storage::ObjectStore& store, const std::string& location, storage::ObjectWriter* copy,
                    const CancelToken* cancel) {
  const std::string doing = "cannot copy '" + location + "'";
  const auto file = store.Open(location, std::nullopt);
  const std::int64_t size = storage::Check(file->GetSize(), doing);
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  Require(EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr));
  std::string piece;
  for (std::int64_t offset = 0; offset < size; offset += kPieceSize) {
    if (cancel != nullptr) cancel->ThrowIfCancelled();
    piece.resize(static_cast<std::size_t>(std::min(kPieceSize, size - offset)));
    storage::Check(file->ReadAt(offset, std::ssize(piece), piece.data()), doing);
    Require(EVP_DigestUpdate(hash.get(), piece.data(), piece.size()));
    if (copy != nullptr) storage::Check(copy->stream()->Write(piece), doing);
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  Require(EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr));
  return {size, fmt::format("{:02x}", fmt::join(digest, ""))};
}

void MakePrivateFolder(const std::string& folder) {
  if (storage::IsRemote(folder)) return;
  std::error_code failure;
  std::filesystem::create_directories(folder, failure);
  if (failure) throw storage::SystemError("create the folder", folder, failure.value());
  // It may be another user's, or on a file system without modes.
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all, failure);
}

}  // namespace tarn::lake::backup
