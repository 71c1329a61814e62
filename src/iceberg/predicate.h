#pragma once

#include <cstdint>
#include <vector>

#include "iceberg/literal.h"

namespace tarn::iceberg {

/// A condition on leaf columns, used only to skip files. There is no NOT: callers push it to the leaves, and
/// use kTrue for whatever they cannot express. Literals have the column's current type. As in DuckDB, NaN
/// is greater than every other number.
struct Predicate {
  enum class Op : std::uint8_t {
    kTrue,
    kFalse,
    kAnd,
    kOr,
    kIsNull,
    kNotNull,
    kEqual,
    kNotEqual,
    kLess,
    kLessEqual,
    kGreater,
    kGreaterEqual,
    kIn,
    kStartsWith,
  };

  Op op = Op::kTrue;
  int field_id = 0;
  std::vector<Literal> values;
  std::vector<Predicate> children;
};

}  // namespace tarn::iceberg
