#pragma once

#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace tarn::ingest {

/// A running 128-bit hash. It is salted, so that whoever writes the logs cannot work out a collision.
class ContentHash {
 public:
  explicit ContentHash(std::string_view salt);

  void Add(std::string_view bytes);
  /// Of everything added so far.
  std::string Digest() const;

 private:
  struct Free {
    void operator()(XXH3_state_s* state) const;
  };

  std::unique_ptr<XXH3_state_s, Free> state_;
};

}  // namespace tarn::ingest
