#include "ingest/input/content_hash.h"

#include <fmt/format.h>
#include <xxhash.h>

namespace tarn::ingest {

ContentHash::ContentHash(std::string_view salt) : state_(XXH3_createState()) {
  XXH3_128bits_reset_withSeed(state_.get(), XXH3_64bits(salt.data(), salt.size()));
}

void ContentHash::Add(std::string_view bytes) {
  XXH3_128bits_update(state_.get(), bytes.data(), bytes.size());
}

std::string ContentHash::Digest() const {
  const XXH128_hash_t hash = XXH3_128bits_digest(state_.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void ContentHash::Free::operator()(XXH3_state_s* state) const { XXH3_freeState(state); }

}  // namespace tarn::ingest
