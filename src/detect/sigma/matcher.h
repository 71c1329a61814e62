#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "detect/sigma/condition.h"

namespace tarn::detect::sigma {

struct FieldValues {
  /// None if it is absent or null, and one for each element of a list. Numbers and booleans are as in JSON.
  std::span<const std::string_view> texts;
  /// Also if it is null, or an empty list.
  bool exists = false;
};

/// A matcher goes through the rows in order, and asks only for the fields that it needs of each.
class EventBatch {
 public:
  virtual ~EventBatch() = default;
  virtual std::size_t size() const = 0;
  /// `field` is a place in Matcher::fields(). Valid until another row is asked for.
  virtual FieldValues Get(std::size_t row, std::size_t field) = 0;
  /// Its texts among others, if those are much cheaper to give. They only ever rule literals out. Valid until
  /// the next call.
  virtual std::optional<FieldValues> GetSuperset(std::size_t /*row*/, std::size_t /*field*/) { return {}; }
};

struct Hit {
  std::uint32_t row = 0;
  std::uint32_t condition = 0;
};

/// Many conditions, compiled together. For one thread at a time.
class Matcher {
 public:
  explicit Matcher(const std::vector<Condition>& conditions);
  ~Matcher();
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;

  const std::vector<std::string>& fields() const;
  /// By row, then by condition.
  std::vector<Hit> Run(EventBatch& batch);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tarn::detect::sigma
