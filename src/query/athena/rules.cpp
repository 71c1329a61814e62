#include "query/athena/rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "query/athena/native.h"

namespace tarn::query::athena {
namespace {

struct Rule {
  std::string_view name;
  std::size_t arguments;
  std::string_view meaning;
};

// What is needed twice goes through a list of one: list_transform([x], lambda v: ...)[1].
// clang-format off
constexpr auto kRules = std::to_array<Rule>({
    // Operators
    {"/", 2, "athena._divide($1, $2)"},
    {"%", 2, "athena._remainder($1, $2)"},
    {"||", 2, "athena._concat($1, $2)"},

    // Aggregates
    {"approx_distinct", 1, "aggregate.count(DISTINCT $1)"},
    {"approx_distinct", 2, "aggregate.count(DISTINCT $1)"},
    {"approx_most_frequent", 3, "map_from_entries(list_transform(list_slice(list_sort(list_transform("
        "map_entries(aggregate.histogram($2)), lambda v: {n: -CAST(v.value AS BIGINT), k: v.key})), 1, $1), "
        "lambda w: (w.k, -w.n)))"},
    {"approx_percentile", 2, "aggregate.approx_quantile($1, athena._fractions($2))"},
    {"arbitrary", 1, "aggregate.any_value($1)"},
    // DuckDB's own forget a value that follows a NULL.
    {"arg_max_nulls_last", 2, "aggregate.first($1 ORDER BY $2 DESC NULLS LAST)"},
    {"arg_min_nulls_last", 2, "aggregate.first($1 ORDER BY $2 ASC NULLS LAST)"},
    {"bitwise_and_agg", 1, "aggregate.bit_and($1)"},
    {"bitwise_or_agg", 1, "aggregate.bit_or($1)"},
    {"count_if", 1, "CAST(coalesce(aggregate.count_if($1), 0) AS BIGINT)"},
    {"every", 1, "aggregate.bool_and($1)"},
    {"listagg", 1, "aggregate.string_agg($1, '')"},
    {"map_agg", 2, "map_from_entries(athena._first_of_each_key(aggregate.list(($1, $2))))"},
    {"map_union", 1, "map_from_entries(athena._first_of_each_key(flatten(aggregate.list(map_entries($1)))))"},
    {"max_by", 2, "aggregate.arg_max_null($1, $2)"},
    {"min_by", 2, "aggregate.arg_min_null($1, $2)"},

    // Times
    {"current_timestamp", 1, "athena._round_time(now(), $1)"},
    {"current_timezone", 0, "'UTC'"},
    {"date_diff", 3, "date_sub($1, $2, $3)"},
    {"date_sub", 2, "athena._date_sub($1, $2)"},
    {"date_trunc", 2, "athena._date_trunc($1, $2)"},
    {"day_of_month", 1, "day($1)"},
    {"day_of_week", 1, "isodow($1)"},
    {"day_of_year", 1, "dayofyear($1)"},
    {"dow", 1, "isodow($1)"},
    {"doy", 1, "dayofyear($1)"},
    {"from_unixtime_nanos", 1, "make_timestamptz(CAST($1 / 1000 AS BIGINT))"},
    {"last_day_of_month", 1, "last_day($1)"},
    {"localtimestamp", 1, "athena._round_time(CAST(now() AS TIMESTAMP), $1)"},
    {"millisecond", 1, "millisecond($1) % 1000"},
    {"parse_duration", 1, "to_microseconds(athena._duration_micros($1))"},
    {"to_milliseconds", 1, "athena._to_milliseconds($1)"},
    {"week_of_year", 1, "week($1)"},
    {"year_of_week", 1, "isoyear($1)"},
    {"yow", 1, "isoyear($1)"},

    // JSON
    {"is_json_scalar", 1, "json_type($1) NOT IN ('ARRAY', 'OBJECT')"},
    {"json_array_contains", 2, "athena._json_array_contains($1, to_json($2))"},
    {"json_array_get", 2, "json_extract(TRY_CAST($1 AS JSON), CAST($2 AS BIGINT))"},
    {"json_exists", 2, "json_exists(TRY_CAST($1 AS JSON), athena._path($2))"},
    {"json_extract", 2, "json_extract(TRY_CAST($1 AS JSON), athena._path($2))"},
    {"json_extract_scalar", 2, "json_extract_string(json_value(TRY_CAST($1 AS JSON), athena._path($2)), '$')"},
    {"json_format", 1, "CAST(json($1) AS VARCHAR)"},
    {"json_parse", 1, "json(CAST($1 AS VARCHAR))"},
    {"json_query", 2, "CAST(json_extract(TRY_CAST($1 AS JSON), athena._path($2)) AS VARCHAR)"},
    {"json_size", 2, "athena._json_size(json_extract(TRY_CAST($1 AS JSON), athena._path($2)))"},
    {"json_value", 2, "json_extract_string(json_value(TRY_CAST($1 AS JSON), athena._path($2)), '$')"},

    // Regular expressions
    {"regexp_count", 2, "len(regexp_extract_all($1, athena._pattern($2)))"},
    {"regexp_extract", 2, "regexp_extract_all($1, athena._pattern($2))[1]"},
    {"regexp_extract", 3, "athena._regexp_extract($1, athena._pattern($2), $3)"},
    {"regexp_extract_all", 2, "regexp_extract_all($1, athena._pattern($2))"},
    {"regexp_extract_all", 3, "regexp_extract_all($1, athena._pattern($2), $3)"},
    {"regexp_like", 2, "regexp_matches($1, athena._pattern($2))"},
    {"regexp_replace", 2, "regexp_replace($1, athena._pattern($2), '', 'g')"},
    {"regexp_replace", 3, "regexp_replace($1, athena._pattern($2), athena._replacement($3), 'g')"},
    {"regexp_split", 2, "regexp_split_to_array($1, athena._pattern($2))"},

    // Text and bytes
    {"codepoint", 1, "unicode($1)"},
    {"concat_ws", 2, "athena._concat_ws($1, $2)"},
    {"from_base64", 1, "from_base64(athena._pad_base64(athena._as_text($1)))"},
    {"from_base64url", 1, "from_base64(athena._pad_base64(translate(athena._as_text($1), '-_', '+/')))"},
    {"length", 1, "athena._length($1)"},
    {"md5", 1, "athena._md5($1)"},
    {"normalize", 1, "nfc_normalize($1)"},
    {"replace", 2, "replace($1, $2, '')"},
    {"reverse", 1, "athena._reverse($1)"},
    {"sha1", 1, "athena._sha1($1)"},
    {"sha256", 1, "athena._sha256($1)"},
    {"split_to_map", 3, "list_transform([{text: $1, entries: $2, pair: $3}], lambda v: map_from_entries("
        "list_transform(list_filter(string_split(v.text, v.entries), lambda w: w <> ''), lambda w: "
        "(athena.split(w, v.pair, 2)[1], athena.split(w, v.pair, 2)[2]))))[1]"},
    {"substring", 2, "athena.substr($1, $2)"},
    {"substring", 3, "athena.substr($1, $2, $3)"},
    {"to_base64url", 1, "translate(to_base64($1), '+/', '-_')"},
    {"to_utf8", 1, "encode($1)"},

    // Numbers
    {"bitwise_and", 2, "CAST($1 AS BIGINT) & $2"},
    {"bitwise_left_shift", 2, "CAST($1 AS BIGINT) << $2"},
    {"bitwise_not", 1, "~CAST($1 AS BIGINT)"},
    {"bitwise_or", 2, "CAST($1 AS BIGINT) | $2"},
    {"bitwise_right_shift_arithmetic", 2, "CAST($1 AS BIGINT) >> $2"},
    {"bitwise_xor", 2, "xor(CAST($1 AS BIGINT), $2)"},
    {"ceil", 1, "athena._ceil($1)"},
    {"ceiling", 1, "athena._ceil($1)"},
    {"e", 0, "exp(1)"},
    {"floor", 1, "athena._floor($1)"},
    {"infinity", 0, "CAST('inf' AS DOUBLE)"},
    {"is_finite", 1, "isfinite(CAST($1 AS DOUBLE))"},
    {"is_infinite", 1, "isinf(CAST($1 AS DOUBLE))"},
    {"is_nan", 1, "isnan(CAST($1 AS DOUBLE))"},
    {"mod", 2, "athena._remainder($1, $2)"},
    {"nan", 0, "CAST('nan' AS DOUBLE)"},
    {"rand", 0, "random()"},
    {"rand", 1, "CAST(floor(random() * $1) AS BIGINT)"},
    {"random", 1, "CAST(floor(random() * $1) AS BIGINT)"},
    {"truncate", 1, "trunc($1)"},
    {"truncate", 2, "trunc($1, $2)"},

    // Arrays
    {"all_match", 2, "NOT athena._any_true(list_transform($1, lambda v: NOT apply($2, v)))"},
    {"any_match", 2, "athena._any_true(list_transform($1, lambda v: apply($2, v)))"},
    {"none_match", 2, "NOT athena._any_true(list_transform($1, lambda v: apply($2, v)))"},
    {"array_distinct", 1, "athena._distinct($1)"},
    {"array_except", 2, "athena._except($1, $2)"},
    {"array_intersect", 2, "athena._intersect($1, $2)"},
    {"array_join", 2, "athena._join(CAST($1 AS VARCHAR[]), $2)"},
    {"array_join", 3, "athena._join(CAST($1 AS VARCHAR[]), $2, $3)"},
    {"array_max", 1, "athena._max($1)"},
    {"array_min", 1, "athena._min($1)"},
    {"array_position", 2, "athena._position($1, [$2])"},
    {"array_remove", 2, "athena._remove($1, athena._unless_any_null([$2]))"},
    {"array_sort", 1, "athena._sort($1)"},
    {"array_union", 2, "athena._distinct($1 || $2)"},
    {"arrays_overlap", 2, "athena._overlap($1, $2)"},
    {"cardinality", 1, "athena._cardinality($1)"},
    {"contains", 2, "athena._contains($1, $2)"},
    {"element_at", 2, "athena._element_at($1, $2)"},
    {"reduce", 4, "list_transform([list_reduce(athena._steps([{state: $2, element: NULL}], list_transform($1, "
        "lambda v: {state: NULL, element: v})), lambda v, w: {state: athena._next_state(apply($3, v.state, "
        "w.element), v.state), element: w.element})], lambda v: apply($4, v.state))[1]"},
    {"repeat", 2, "athena._repeat($1, $2)"},
    {"sequence", 2, "list_transform([{first: $1, last: $2}], lambda v: athena._sequence(v.first, v.last, "
        "CASE WHEN v.first > v.last THEN -1 ELSE 1 END))[1]"},
    {"sequence", 3, "athena._sequence($1, $2, $3)"},
    {"slice", 3, "athena._slice($1, $2, $3)"},
    {"transform", 2, "list_transform($1, lambda v: apply($2, v))"},
    {"zip", 2, "list_zip($1, $2)"},
    {"zip", 3, "list_zip($1, $2, $3)"},
    {"zip", 4, "list_zip($1, $2, $3, $4)"},
    {"zip_with", 3, "list_transform(athena._rows(-1, 0, $1, $2), lambda v: apply($3, v.unnest, v.unnest_2))"},

    // Maps
    {"map_filter", 2, "map_from_entries(list_filter(map_entries($1), lambda v: apply($2, v.key, v.value)))"},
    {"transform_keys", 2,
        "map_from_entries(list_transform(map_entries($1), lambda v: (apply($2, v.key, v.value), v.value)))"},
    {"transform_values", 2,
        "map_from_entries(list_transform(map_entries($1), lambda v: (v.key, apply($2, v.key, v.value))))"},
});
// clang-format on

/// With another number of arguments, these are DuckDB's.
constexpr auto kAlsoDuckDbs = std::to_array<std::string_view>({"arg_max_nulls_last",
                                                               "arg_min_nulls_last",
                                                               "array_sort",
                                                               "concat_ws",
                                                               "date_add",
                                                               "date_sub",
                                                               "json_array_length",
                                                               "listagg",
                                                               "ltrim",
                                                               "max_by",
                                                               "min_by",
                                                               "random",
                                                               "reduce",
                                                               "regexp_extract",
                                                               "regexp_extract_all",
                                                               "regexp_replace",
                                                               "replace",
                                                               "rtrim",
                                                               "split",
                                                               "strpos",
                                                               "to_base",
                                                               "trim"});

std::size_t ArgumentCount(const Native& native) { return std::ranges::count(native.signature, ' '); }

}  // namespace

std::optional<std::string> FindRule(std::string_view name, std::size_t arguments) {
  std::set<std::size_t> counts;
  for (const Rule& rule : kRules) {
    if (rule.name != name) continue;
    if (rule.arguments == arguments) return std::string(rule.meaning);
    counts.insert(rule.arguments);
  }
  for (const Native& native : Natives()) {
    if (native.name != name || name.starts_with('_')) continue;
    counts.insert(ArgumentCount(native));
    if (ArgumentCount(native) != arguments) continue;
    std::string call = fmt::format("{}.{}($1", kSchema, name);
    for (std::size_t i = 2; i <= arguments; ++i) call += fmt::format(", ${}", i);
    return call + ")";
  }
  if (counts.empty() || std::ranges::count(kAlsoDuckDbs, name) != 0) return std::nullopt;
  throw Error(ErrorCode::kInvalidSql,
              fmt::format("{}() takes {} argument{}, not {}", name, fmt::join(counts, " or "),
                          counts == std::set<std::size_t>{1} ? "" : "s", arguments));
}

std::vector<std::string> FunctionNames() {
  std::set<std::string> names;
  for (const Rule& rule : kRules) names.emplace(rule.name);
  for (const Native& native : Natives()) names.emplace(native.name);
  std::erase_if(names, [](const std::string& name) { return name[0] < 'a' || name[0] > 'z'; });
  return {names.begin(), names.end()};
}

}  // namespace tarn::query::athena
