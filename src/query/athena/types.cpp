#include <duckdb/common/operator/cast_operators.hpp>
#include <duckdb/common/types/timestamp.hpp>
#include <duckdb/common/vector_operations/unary_executor.hpp>
#include <duckdb/function/cast/cast_function_set.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>

#include "base/address.h"
#include "base/error.h"
#include "engine/plans.h"
#include "query/athena/function_list.h"
#include "query/athena/network.h"
#include "query/athena/rules.h"
#include "query/athena/time_pattern.h"

namespace tarn::query::athena {
namespace {

using duckdb::idx_t;
using duckdb::LogicalType;
using duckdb::string_t;
using duckdb::Vector;

LogicalType AddressText(const char* name) {
  LogicalType type = LogicalType::VARCHAR_COLLATION(kAddressCollation);
  type.SetAlias(name);
  return type;
}

template <typename Target, typename Convert>
bool CastTexts(Vector& texts, Vector& result, idx_t count, duckdb::CastParameters& parameters,
               const char* failure, Convert convert) {
  bool all_converted = true;
  duckdb::UnaryExecutor::ExecuteWithNulls<string_t, Target>(
      texts, result, count, [&](string_t text, duckdb::ValidityMask& known, idx_t row) {
        if (const std::optional<Target> value = convert(std::string_view(text.GetData(), text.GetSize())))
          return *value;
        duckdb::HandleCastError::AssignError(failure, parameters);
        known.SetInvalid(row);
        all_converted = false;
        return Target();
      });
  return all_converted;
}

bool ToAddress(Vector& texts, Vector& result, idx_t count, duckdb::CastParameters& parameters) {
  const bool of_prefix = texts.GetType() == IpPrefixType();
  return CastTexts<string_t>(
      texts, result, count, parameters, "the text is not an IP address; TRY_CAST gives NULL instead",
      [&](std::string_view text) -> std::optional<string_t> {
        if (!of_prefix && ReadIpv4(text))
          return duckdb::StringVector::AddString(result, text.data(), text.size());
        const auto address = of_prefix ? Network::ParsePrefix(text) : Network::ParseAddress(text);
        if (!address) return std::nullopt;
        return duckdb::StringVector::AddString(result, address->AddressText());
      });
}

bool ToPrefix(Vector& texts, Vector& result, idx_t count, duckdb::CastParameters& parameters) {
  const bool of_address = texts.GetType() == IpAddressType();
  return CastTexts<string_t>(
      texts, result, count, parameters, "the text is not a CIDR block; TRY_CAST gives NULL instead",
      [&](std::string_view text) -> std::optional<string_t> {
        const auto block = of_address ? Network::ParseAddress(text) : Network::ParsePrefix(text);
        if (!block) return std::nullopt;
        return duckdb::StringVector::AddString(result, block->PrefixText());
      });
}

std::optional<duckdb::timestamp_t> ReadUtc(std::string_view text) {
  duckdb::timestamp_t time;
  bool has_offset = false;
  string_t name(nullptr, 0);
  if (duckdb::Timestamp::TryConvertTimestampTZ(text.data(), text.size(), time, true, has_offset, name) !=
      duckdb::TimestampCastResult::SUCCESS) {
    return std::nullopt;
  }
  if (has_offset || name.GetSize() == 0) return time;
  try {
    return duckdb::timestamp_t(Zone::Named(name.GetString()).ToInstant(time.value));
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// DuckDB's own cast drops an offset, and so is wrong by that much.
bool ToTimestamp(Vector& texts, Vector& result, idx_t count, duckdb::CastParameters& parameters) {
  return CastTexts<duckdb::timestamp_t>(texts, result, count, parameters,
                                        "the text is not a timestamp such as 2026-01-31 09:00:00, with or "
                                        "without a zone such as UTC, +09:00 or Asia/Tokyo",
                                        [](std::string_view text) {
                                          const auto time = ReadUtc(text);
                                          return time ? time : ReadUtc(TidyTimestamp(text));
                                        });
}

/// The cast of text to TIMESTAMP WITH TIME ZONE is ICU's and cannot be replaced, and those that the binder
/// adds, as in `ts > '...'` or an INSERT, are not in the syntax tree. So their text is respelled in the plan.
class ZonedCasts final : public duckdb::LogicalOperatorVisitor {
 public:
  explicit ZonedCasts(duckdb::ClientContext& context) : binder_(context) {}

 private:
  using Bound = duckdb::unique_ptr<duckdb::Expression>;
  using LogicalOperatorVisitor::VisitReplace;

  Bound VisitReplace(duckdb::BoundCastExpression& cast, Bound* /*owner*/) override {
    if (cast.return_type != LogicalType::TIMESTAMP_TZ || cast.child->return_type != LogicalType::VARCHAR)
      return nullptr;
    duckdb::vector<Bound> text;
    text.push_back(std::move(cast.child));
    duckdb::ErrorData error;
    cast.child = binder_.BindScalarFunction(kSchema, "_tidy_timestamp", std::move(text), error);
    if (!cast.child) error.Throw();
    return nullptr;
  }

  duckdb::FunctionBinder binder_;
};

}  // namespace

LogicalType IpAddressType() { return AddressText("IPADDRESS"); }
LogicalType IpPrefixType() { return AddressText("IPPREFIX"); }

void AddCasts(duckdb::DatabaseInstance& database) {
  auto& casts = duckdb::CastFunctionSet::Get(database);
  casts.RegisterCastFunction(LogicalType::VARCHAR, LogicalType::TIMESTAMP, ToTimestamp);
  casts.RegisterCastFunction(LogicalType::VARCHAR, IpAddressType(), ToAddress);
  casts.RegisterCastFunction(LogicalType::VARCHAR, IpPrefixType(), ToPrefix);
  casts.RegisterCastFunction(IpPrefixType(), IpAddressType(), ToAddress);
  casts.RegisterCastFunction(IpAddressType(), IpPrefixType(), ToPrefix);
  for (const LogicalType& type : {IpAddressType(), IpPrefixType()})
    casts.RegisterCastFunction(type, LogicalType::VARCHAR, duckdb::DefaultCasts::ReinterpretCast,
                               /*implicit_cast_cost=*/1);

  engine::BeforeOptimiser(database, [](duckdb::OptimizerExtensionInput& input,
                                       duckdb::unique_ptr<duckdb::LogicalOperator>& plan) {
    ZonedCasts(input.context).VisitOperator(*plan);
  });
}

}  // namespace tarn::query::athena
