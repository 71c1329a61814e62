// What a spelling means often depends on types, which the syntax tree does not have. Each function here is
// replaced, when it is bound, by the expression that suits its arguments. So it costs nothing at run time,
// and hides nothing from constant folding or pruning.

#include <algorithm>
#include <duckdb/common/exception/binder_exception.hpp>
#include <duckdb/function/cast/cast_function_set.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/planner/expression/bound_cast_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>

#include "ingest/decode/json_text.h"
#include "query/athena/function_list.h"
#include "query/athena/network.h"
#include "query/athena/rules.h"

namespace tarn::query::athena {
namespace {

using duckdb::LogicalType;
using duckdb::StructType;
using duckdb::Value;
using Bound = duckdb::unique_ptr<duckdb::Expression>;
using enum duckdb::LogicalTypeId;

class Call {
 public:
  explicit Call(duckdb::FunctionBindExpressionInput& input)
      : context_(input.context), arguments_(input.children) {
    for (const Bound& argument : arguments_) {
      types_.push_back(argument->return_type);
      if (!location_.IsValid()) location_ = argument->GetQueryLocation();
    }
  }

  duckdb::ClientContext& context() const { return context_; }
  const LogicalType& Type(std::size_t i) const { return types_[i]; }
  bool Is(std::size_t i, duckdb::LogicalTypeId id) const { return types_[i].id() == id; }
  bool IsList(std::size_t i) const { return Is(i, LIST) || Is(i, ARRAY); }
  bool IsExact(std::size_t i) const { return types_[i].IsIntegral() || Is(i, DECIMAL); }

  /// NULL unless the argument is a literal.
  Value Literal(std::size_t i) const {
    const bool literal = arguments_[i]->GetExpressionClass() == duckdb::ExpressionClass::BOUND_CONSTANT;
    return literal ? arguments_[i]->Cast<duckdb::BoundConstantExpression>().value : Value();
  }

  Bound Take(std::size_t i) { return std::move(arguments_[i]); }

  /// A name that starts with _ is ours, and any other DuckDB's.
  template <typename... Arguments>
  Bound Make(const std::string& name, Arguments... arguments) {
    duckdb::vector<Bound> children;
    (children.push_back(std::move(arguments)), ...);
    return Bind(name.starts_with('_') ? kSchema : DEFAULT_SCHEMA, name, std::move(children));
  }
  /// With all the arguments.
  Bound Forward(const std::string& name) {
    return Bind(name.starts_with('_') ? kSchema : DEFAULT_SCHEMA, name, std::move(arguments_));
  }

  Bound Bind(const char* schema, const std::string& name, duckdb::vector<Bound> children) {
    duckdb::ErrorData error;
    const bool is_operator = std::isalpha(name[0]) == 0 && name[0] != '_';
    Bound call = duckdb::FunctionBinder(context_).BindScalarFunction(schema, name, std::move(children), error,
                                                                     is_operator);
    if (call) return call;
    error.AddQueryLocation(location_);
    error.Throw();
  }

  Bound Cast(Bound value, const LogicalType& type) {
    return duckdb::BoundCastExpression::AddCastToType(context_, std::move(value), type);
  }

  [[noreturn]] void Refuse(const std::string& message) const {
    throw duckdb::BinderException(location_, "%s", message);
  }

 private:
  duckdb::ClientContext& context_;
  duckdb::vector<Bound>& arguments_;
  std::vector<LogicalType> types_;
  duckdb::optional_idx location_;
};

Bound Constant(Value value) { return duckdb::make_uniq<duckdb::BoundConstantExpression>(std::move(value)); }

/// Whether DuckDB's own operator will do. It must for UHUGEINT, which ours do not take.
bool NeedsNoCheck(const Call& call) {
  return call.Is(0, UHUGEINT) || call.Is(1, UHUGEINT) ||
         (!call.Literal(1).IsNull() && call.Literal(1).GetValue<double>() != 0);
}

Bound Divide(Call& call) {
  if (!call.IsExact(0) || !call.IsExact(1)) return call.Forward("/");
  if (call.Is(0, DECIMAL) || call.Is(1, DECIMAL)) return call.Forward(NeedsNoCheck(call) ? "/" : "_ratio");
  return call.Forward(NeedsNoCheck(call) ? "//" : "_quotient");
}

Bound Remainder(Call& call) {
  return call.Forward(
      call.Type(0).IsIntegral() && call.Type(1).IsIntegral() && !NeedsNoCheck(call) ? "_modulus" : "%");
}

Bound Concat(Call& call) {
  if (call.IsList(0) == call.IsList(1) || call.Is(0, SQLNULL) || call.Is(1, SQLNULL))
    return call.Forward("||");
  const auto as_list = [&](std::size_t i) {
    return call.IsList(i) ? call.Take(i) : call.Make("list_value", call.Take(i));
  };
  return call.Make("||", as_list(0), as_list(1));
}

/// DuckDB would take an array for one value, and write it in brackets.
Bound ConcatWithSeparator(Call& call) {
  if (!call.IsList(1)) return call.Forward("concat_ws");
  return call.Make("_join", call.Cast(call.Take(1), LogicalType::LIST(VARCHAR)), call.Take(0));
}

/// DuckDB would make a timestamp of a date.
Bound KeepingDate(Call& call, bool date, Bound time) {
  return date ? call.Cast(std::move(time), DATE) : std::move(time);
}

Bound DateSub(Call& call) {
  Bound amount = call.Is(1, INTERVAL) ? call.Take(1) : call.Make("to_days", call.Take(1));
  return KeepingDate(call, call.Is(0, DATE) && !call.Is(1, INTERVAL),
                     call.Make("-", call.Take(0), std::move(amount)));
}

Bound Sequence(Call& call) {
  if (!call.Is(0, DATE)) return call.Forward("generate_series");
  Bound step = call.Is(2, INTERVAL) ? call.Take(2) : call.Make("to_days", call.Take(2));
  return call.Cast(call.Make("generate_series", call.Take(0), call.Take(1), std::move(step)),
                   LogicalType::LIST(DATE));
}

Bound Contains(Call& call) {
  if (!call.Is(0, VARCHAR) || !call.Is(1, VARCHAR)) return call.Forward("contains");
  const Value first = call.Literal(0);
  const Value second = call.Literal(1);
  if (!first.IsNull() && LooksLikePrefix(first.ToString()) && !Network::ParsePrefix(first.ToString()))
    call.Refuse("a prefix has 0 to 32 bits for IPv4, and 0 to 128 for IPv6");
  if (call.Type(1) == IpAddressType() || call.Type(1) == IpPrefixType()) {
    duckdb::vector<Bound> both;
    both.push_back(call.Take(0));
    both.push_back(call.Take(1));
    return call.Bind(kSchema, "is_subnet_of", std::move(both));
  }
  const bool only_text =
      (!first.IsNull() && !LooksLikePrefix(first.ToString())) ||
      (!second.IsNull() && !Network::ParseAddress(second.ToString()) && !LooksLikePrefix(second.ToString()));
  return call.Forward(only_text ? "contains" : "_contains_text");
}

Bound Cardinality(Call& call) {
  if (call.Is(0, MAP)) return call.Cast(call.Forward("cardinality"), BIGINT);
  if (!call.IsList(0) && !call.Is(0, SQLNULL))
    call.Refuse("cardinality() needs an array or a map, not " + call.Type(0).ToString());
  return call.Forward("length");
}

Bound ElementAt(Call& call) {
  if (call.Is(0, MAP)) return call.Forward("map_extract_value");
  if (!call.IsList(0) && !call.Is(0, SQLNULL))
    call.Refuse("element_at() needs an array or a map, not " + call.Type(0).ToString());
  return call.Forward("list_extract");
}

Bound RegexpExtract(Call& call) {
  if (!call.Type(2).IsIntegral()) return call.Forward("regexp_extract");
  return call.Make(
      "list_extract",
      call.Make("regexp_extract_all", call.Take(0), call.Take(1), call.Cast(call.Take(2), INTEGER)),
      Constant(Value::BIGINT(1)));
}

Bound Digest(Call& call, const char* name) {
  return call.Is(0, BLOB) ? call.Make("unhex", call.Forward(name)) : call.Forward(name);
}

/// DuckDB would make a double of a whole number.
Bound Rounded(Call& call, const char* name) {
  return call.Type(0).IsIntegral() ? call.Take(0) : call.Forward(name);
}

/// Trino repeats an element into an array. A text is repeated as in DuckDB, where that is the usual use.
Bound Repeat(Call& call) {
  if (call.Is(0, VARCHAR) || call.Is(0, BLOB)) return call.Forward("repeat");
  return call.Make("repeat", call.Make("list_value", call.Take(0)), call.Take(1));
}

Bound Try(Call& call) {
  Bound attempt = call.Take(0);
  // After a failure DuckDB runs the rows again, one by one.
  if (attempt->IsVolatile())
    call.Refuse("TRY cannot hold a function such as random(), which differs each time");
  auto guarded =
      duckdb::make_uniq<duckdb::BoundOperatorExpression>(duckdb::ExpressionType::OPERATOR_TRY, call.Type(0));
  guarded->children.push_back(std::move(attempt));
  return guarded;
}

bool HoldsAddresses(const LogicalType& type) {
  return type == LogicalType::LIST(IpAddressType()) || type == LogicalType::LIST(IpPrefixType());
}

/// NULL if any element is.
Bound Extreme(Call& call, bool greatest) {
  Bound list = call.Forward("_unless_any_null");
  if (!HoldsAddresses(call.Type(0)))
    return call.Make("list_aggr", std::move(list), Constant(greatest ? "max" : "min"));
  return call.Make("list_extract", call.Make("_sort_addresses", std::move(list)),
                   Constant(Value::BIGINT(greatest ? -1 : 1)));
}

const LogicalType& FieldOfElements(const Call& call, std::size_t argument, std::size_t field) {
  const LogicalType& list = call.Type(argument);
  if (list.id() != LIST || duckdb::ListType::GetChildType(list).id() != STRUCT)
    call.Refuse("reduce() needs an array");
  return StructType::GetChildType(duckdb::ListType::GetChildType(list), field);
}

/// DuckDB's list_reduce() wants one type for the state and the elements, so each step holds both.
Bound Steps(Call& call) {
  if (call.Is(1, SQLNULL)) call.Refuse("reduce() needs an array");
  LogicalType state = FieldOfElements(call, 0, 0);
  const LogicalType element = FieldOfElements(call, 1, 1);
  if (state.id() == SQLNULL) state = element;
  if (state == LogicalType::LIST(SQLNULL)) state = LogicalType::LIST(element);
  if (state.IsNumeric())
    state = state.IsIntegral() && (element.IsIntegral() || !element.IsNumeric()) ? BIGINT : DOUBLE;
  const auto steps = LogicalType::LIST(LogicalType::STRUCT({{"state", state}, {"element", element}}));
  return call.Make("||", call.Cast(call.Take(0), steps), call.Cast(call.Take(1), steps));
}

Bound NextState(Call& call) {
  if (duckdb::CastFunctionSet::ImplicitCastCost(call.context(), call.Type(0), call.Type(1)) < 0) {
    call.Refuse("reduce() starts from " + call.Type(1).ToString() + ", but a step gives " +
                call.Type(0).ToString() + ": cast the first state to that");
  }
  return call.Cast(call.Take(0), call.Type(1));
}

/// As _json_fit() takes it. "null" for a type that needs nothing.
std::string ShapeOf(const LogicalType& type) {
  if (type.id() == LIST || type.id() == MAP) {
    const std::string each =
        ShapeOf(type.id() == MAP ? duckdb::MapType::ValueType(type) : duckdb::ListType::GetChildType(type));
    return each == "null" ? each : R"({"each":)" + each + "}";
  }
  if (type.id() == TIMESTAMP) return R"("time")";
  if (type.id() != STRUCT) return "null";
  std::string fields;
  for (const auto& [name, field] : StructType::GetChildTypes(type)) {
    fields += fields.empty() ? "[" : ",[";
    ingest::AppendJsonString(name, fields);
    fields += "," + ShapeOf(field) + "]";
  }
  return R"({"row":[)" + fields + "]}";
}

/// Trino casts rows by position, and DuckDB by name unless they have none.
LogicalType WithoutFieldNames(const LogicalType& from, const LogicalType& to) {
  if (from.id() == LIST && to.id() == LIST)
    return LogicalType::LIST(
        WithoutFieldNames(duckdb::ListType::GetChildType(from), duckdb::ListType::GetChildType(to)));
  if (from.id() != STRUCT || to.id() != STRUCT ||
      StructType::GetChildCount(from) != StructType::GetChildCount(to))
    return from;
  duckdb::child_list_t<LogicalType> fields;
  for (const auto& [name, type] : StructType::GetChildTypes(from))
    fields.emplace_back("", WithoutFieldNames(type, StructType::GetChildType(to, fields.size())));
  return LogicalType::STRUCT(std::move(fields));
}

/// The first argument, made ready for DuckDB's cast to the type of the second.
Bound CastSource(Call& call) {
  const LogicalType& target = call.Type(1);
  if (call.Type(0).IsJSONType()) {
    if (target == LogicalType::VARCHAR) return call.Make("json_extract_string", call.Take(0), Constant("$"));
    const std::string shape = ShapeOf(target);
    return shape == "null" ? call.Take(0) : call.Make("_json_fit", call.Take(0), Constant(shape));
  }
  if (call.Is(0, TIMESTAMP_TZ) && target.id() == TIME) return call.Cast(call.Take(0), TIMESTAMP);
  // DuckDB's cast rounds a half to the even number.
  if (call.Type(0).IsFloating() && target.IsIntegral()) return call.Make("round", call.Take(0));
  return call.Cast(call.Take(0), WithoutFieldNames(call.Type(0), target));
}

struct Choice {
  const char* name;
  std::size_t arguments;
  Bound (*choose)(Call&);
};

constexpr auto kChoices = std::to_array<Choice>({
    {"_add_days", 2,
     [](Call& call) { return KeepingDate(call, call.Is(0, DATE) || call.Is(1, DATE), call.Forward("+")); }},
    {"_as_bytes", 1, [](Call& call) { return call.Is(0, VARCHAR) ? call.Forward("encode") : call.Take(0); }},
    {"_as_text", 1, [](Call& call) { return call.Is(0, BLOB) ? call.Forward("decode") : call.Take(0); }},
    {"_cardinality", 1, Cardinality},
    {"_cast_source", 2, CastSource},
    {"_concat", 2, Concat},
    {"_concat_ws", 2, ConcatWithSeparator},
    {"_contains", 2, Contains},
    {"_date_sub", 2, DateSub},
    {"_date_trunc", 2,
     [](Call& call) { return KeepingDate(call, call.Is(1, DATE), call.Forward("date_trunc")); }},
    {"_md5", 1, [](Call& call) { return Digest(call, "md5"); }},
    {"_sha1", 1, [](Call& call) { return Digest(call, "sha1"); }},
    {"_sha256", 1, [](Call& call) { return Digest(call, "sha256"); }},
    {"_divide", 2, Divide},
    {"_element_at", 2, ElementAt},
    {"_fractions", 1,
     [](Call& call) {
       return call.Cast(call.Take(0), call.IsList(0) ? LogicalType::LIST(FLOAT) : LogicalType(FLOAT));
     }},
    {"_length", 1, [](Call& call) { return call.Forward(call.Is(0, BLOB) ? "octet_length" : "length"); }},
    {"_max", 1, [](Call& call) { return Extreme(call, true); }},
    {"_min", 1, [](Call& call) { return Extreme(call, false); }},
    {"_try", 1, Try},
    {"_next_state", 2, NextState},
    {"_path", 1, [](Call& call) { return call.Is(0, VARCHAR) ? call.Forward("_json_path") : call.Take(0); }},
    {"_regexp_extract", 3, RegexpExtract},
    {"_remainder", 2, Remainder},
    {"_repeat", 2, Repeat},
    {"_reverse", 1, [](Call& call) { return call.Forward(call.IsList(0) ? "_reversed" : "reverse"); }},
    {"_sequence", 3, Sequence},
    {"_sort", 1,
     [](Call& call) { return call.Forward(HoldsAddresses(call.Type(0)) ? "_sort_addresses" : "list_sort"); }},
    {"_steps", 2, Steps},
    {"_subtract_days", 2, [](Call& call) { return KeepingDate(call, call.Is(0, DATE), call.Forward("-")); }},
    {"_to_milliseconds", 1,
     [](Call& call) { return call.Forward(call.Is(0, INTERVAL) ? "epoch_ms" : "to_milliseconds"); }},
    {"_ceil", 1, [](Call& call) { return Rounded(call, "ceil"); }},
    {"_floor", 1, [](Call& call) { return Rounded(call, "floor"); }},
});

template <std::size_t Index>
Bound Choose(duckdb::FunctionBindExpressionInput& input) {
  Call call(input);
  return kChoices[Index].choose(call);
}

template <std::size_t... Index>
void AddEach(FunctionList& functions, std::index_sequence<Index...> /*all*/) {
  const auto add = [&](const Choice& choice, duckdb::function_bind_expression_t choose) {
    auto& function = functions.emplace_back(choice.name, duckdb::vector<LogicalType>(choice.arguments, ANY),
                                            SQLNULL, nullptr);
    function.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
    function.SetBindExpressionCallback(choose);
  };
  (add(kChoices[Index], Choose<Index>), ...);
}

}  // namespace

void AddChoices(FunctionList& functions) { AddEach(functions, std::make_index_sequence<kChoices.size()>()); }

}  // namespace tarn::query::athena
