#include <duckdb/common/limits.hpp>
#include <duckdb/common/types/hugeint.hpp>

#include "query/athena/function_list.h"

namespace tarn::query::athena {
namespace {

using duckdb::LogicalType;

template <typename Number>
void RequireDivisor(Number divisor) {
  if (divisor == Number(0))
    throw duckdb::OutOfRangeException("division by zero; TRY(...) gives NULL instead");
}

struct Quotient {
  template <typename Number, typename, typename>
  static Number Operation(Number left, Number right) {
    RequireDivisor(right);
    if (right == Number(-1) && left == duckdb::NumericLimits<Number>::Minimum())
      throw duckdb::OutOfRangeException("the quotient is too large for its type");
    return left / right;
  }
};

struct Modulus {
  template <typename Number, typename, typename>
  static Number Operation(Number left, Number right) {
    RequireDivisor(right);
    return right == Number(-1) ? Number(0) : left % right;
  }
};

template <typename Number, typename Operator>
void Add(FunctionList& functions, const char* name, const LogicalType& type) {
  functions
      .emplace_back(name, duckdb::vector<LogicalType>{type, type}, type,
                    duckdb::ScalarFunction::BinaryFunction<Number, Number, Number, Operator>)
      .SetFallible();
}

template <typename Operator>
void AddWhole(FunctionList& functions, const char* name) {
  Add<std::int32_t, Operator>(functions, name, LogicalType::INTEGER);
  Add<std::int64_t, Operator>(functions, name, LogicalType::BIGINT);
  Add<duckdb::hugeint_t, Operator>(functions, name, LogicalType::HUGEINT);
}

}  // namespace

// DuckDB's operators give NULL or infinity for a zero divisor.
void AddDivisions(FunctionList& functions) {
  AddWhole<Quotient>(functions, "_quotient");
  AddWhole<Modulus>(functions, "_modulus");
  Add<double, Quotient>(functions, "_ratio", LogicalType::DOUBLE);
}

}  // namespace tarn::query::athena
