#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "query/athena/native.h"
#include "query/athena/time_pattern.h"

namespace tarn::query::athena {
namespace {

using Json = nlohmann::json;

constexpr int kDeepest = 256;

/// Discarded if `text` is not JSON.
Json Parse(std::string_view text) { return Json::parse(text, nullptr, false); }

/// Writing a value out recurses, though reading it does not.
void CheckDepth(const Json& value, int depth = 0) {
  if (!value.is_structured()) return;
  if (depth == kDeepest) Reject(fmt::format("the JSON is nested more than {} deep", kDeepest));
  for (const Json& child : value) CheckDepth(child, depth + 1);
}

Result Size(Arguments in) {
  const Json value = Parse(in[0].text);
  return static_cast<std::int64_t>(value.is_structured() ? value.size() : 0);
}

Result ArrayLength(Arguments in) {
  const Json value = Parse(in[0].text);
  return value.is_array() ? Result(static_cast<std::int64_t>(value.size())) : Result();
}

Result ArrayContains(Arguments in) {
  const Json array = Parse(in[0].text);
  const Json wanted = Parse(in[1].text);
  if (!array.is_array() || wanted.is_structured()) return {};
  return std::find(array.begin(), array.end(), wanted) != array.end();
}

/// DuckDB would drop the offset.
std::string InUtc(const std::string& timestamp) {
  std::string iso = TidyTimestamp(timestamp);
  if (const std::size_t space = iso.find(' '); space != std::string::npos) iso[space] = 'T';
  std::erase(iso, ' ');
  const auto time = iso.find(':') != std::string::npos ? ParseIso8601(iso) : std::nullopt;
  return time ? FormatTime(*time) : timestamp;
}

Json FitRow(Json value, const Json& fields);

/// A shape is null for any value, "time", {"row": [[name, shape], ...]}, or {"each": shape} for an array or a
/// map.
Json Fit(Json value, const Json& shape) {
  if (shape == "time")
    return value.is_string() ? Json(InUtc(value.get_ref<const std::string&>())) : std::move(value);
  if (shape.is_null() || !value.is_structured()) return value;
  if (shape.contains("row")) return FitRow(std::move(value), shape.at("row"));
  for (Json& child : value) child = Fit(std::move(child), shape.at("each"));
  return value;
}

Json FitRow(Json value, const Json& fields) {
  if (value.is_array() && value.size() != fields.size()) return value;
  Json row = Json::object();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const auto& name = fields.at(i).at(0).get_ref<const std::string&>();
    auto found = value.is_array() ? value.begin() + static_cast<std::ptrdiff_t>(i) : value.find(name);
    if (found == value.end()) {
      found = value.begin();
      while (found != value.end() && !EqualsIgnoreCase(found.key(), name)) ++found;
    }
    row[name] = found == value.end() ? Json() : Fit(std::move(*found), fields.at(i).at(1));
  }
  return row;
}

/// DuckDB's cast wants exactly a row's fields, in their letter case. Trino's takes what it finds.
Result FitToType(Arguments in) {
  Json value = Parse(in[0].text);
  if (value.is_discarded()) return std::string(in[0].text);
  CheckDepth(value);
  try {
    return Fit(std::move(value), Parse(in[1].text)).dump();
  } catch (const Json::exception&) {
    Reject("the shape is not a type's");
  }
}

/// Trino's $["a b"] and $['a b'] are DuckDB's $."a b".
Result Path(Arguments in) {
  std::string_view rest = in[0].text;
  if (EqualsIgnoreCase(rest.substr(0, 4), "lax ")) rest.remove_prefix(4);
  if (!rest.starts_with('$')) return std::string(rest);
  std::string path;
  while (!rest.empty()) {
    std::size_t length = 1;
    const bool bracketed = rest.starts_with("[\"") || rest.starts_with("['");
    const std::size_t end = bracketed ? rest.find(std::string{rest[1], ']'}, 2) : std::string_view::npos;
    if (end != std::string_view::npos) {
      path += fmt::format("{}\"{}\"", path.ends_with('.') ? "" : ".", rest.substr(2, end - 2));
      length = end + 2;
    } else {
      if (rest[0] == '"') length = std::min(rest.find('"', 1), rest.size() - 1) + 1;
      path += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  return path;
}

constexpr auto kNatives = std::to_array<Native>({
    {"json_array_length", "varchar bigint", ArrayLength},
    {"_json_array_contains", "varchar varchar boolean", ArrayContains},
    {"_json_fit", "varchar varchar json", FitToType},
    {"_json_path", "varchar varchar", Path},
    {"_json_size", "varchar bigint", Size},
});

}  // namespace

std::span<const Native> JsonNatives() { return kNatives; }

}  // namespace tarn::query::athena
