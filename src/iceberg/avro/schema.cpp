#include "iceberg/avro/schema.h"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "iceberg/json.h"

namespace tarn::iceberg::avro {
namespace {

constexpr int kMaxNodes = 10000;
constexpr int kMaxDepth = 64;

// In the order of Kind.
constexpr std::array<std::string_view, 13> kKindNames = {"null",   "boolean", "int",    "long",  "float",
                                                         "double", "bytes",   "string", "fixed", "enum",
                                                         "record", "array",   "map"};

Error Invalid(const std::string& reason) { return {ErrorCode::kCorrupt, "its Avro schema " + reason}; }

class Parser {
 public:
  Node Parse(const Json& json, const std::string& space, int depth) {
    if (++nodes_ > kMaxNodes || depth > kMaxDepth) throw Invalid("is too large, or recursive");
    if (json.is_array()) {
      Node node{.kind = Kind::kUnion};
      for (const Json& branch : json) node.children.push_back(Parse(branch, space, depth + 1));
      return node;
    }
    const Json& type = json.is_object() ? json.at("type") : json;
    if (!type.is_string()) return Parse(type, space, depth + 1);
    const auto name = type.get<std::string>();
    const auto* known = std::ranges::find(kKindNames, name);
    if (known == kKindNames.end()) return Expand(name, space, depth);
    Node node{.kind = static_cast<Kind>(known - kKindNames.begin())};
    if (json.is_object() || node.kind >= Kind::kFixed) ReadAttributes(json, space, depth, node);
    return node;
  }

 private:
  struct Definition {
    const Json* json;
    std::string space;
  };

  static std::string FullName(const std::string& name, const std::string& space) {
    return space.empty() || name.find('.') != std::string::npos ? name : space + "." + name;
  }

  Node Expand(const std::string& name, const std::string& space, int depth) {
    auto found = named_.find(FullName(name, space));
    if (found == named_.end()) found = named_.find(name);
    if (found == named_.end()) throw Invalid("uses a type that it does not define");
    return Parse(*found->second.json, found->second.space, depth + 1);
  }

  /// Returns the namespace of the types inside the definition.
  std::string Define(const Json& json, const std::string& space) {
    const auto own = json.find("namespace");
    const std::string name =
        FullName(json.at("name").get<std::string>(),
                 own != json.end() && own->is_string() ? own->get<std::string>() : space);
    named_.try_emplace(name, Definition{&json, space});
    const std::size_t dot = name.rfind('.');
    return dot == std::string::npos ? "" : name.substr(0, dot);
  }

  void ReadAttributes(const Json& json, const std::string& space, int depth, Node& node) {
    const std::string logical = json.value("logicalType", "");
    if (logical == "decimal") node.logical = Logical::kDecimal;
    if (logical == "uuid") node.logical = Logical::kUuid;
    if (node.kind == Kind::kArray || node.kind == Kind::kMap) {
      node.children.push_back(
          Parse(json.at(node.kind == Kind::kArray ? "items" : "values"), space, depth + 1));
    } else if (node.kind >= Kind::kFixed) {
      const std::string inner = Define(json, space);
      if (node.kind == Kind::kFixed) node.size = Whole(json.at("size"));
      if (node.kind != Kind::kRecord) return;
      for (const Json& field : json.at("fields").get_ref<const Json::array_t&>()) {
        Node& child = node.children.emplace_back(Parse(field.at("type"), inner, depth + 1));
        if (field.contains("field-id")) child.field_id = static_cast<int>(Whole(field.at("field-id")));
      }
    }
  }

  static std::size_t Whole(const Json& json) {
    if (!json.is_number_unsigned()) throw Invalid("has a size or an id that is not a whole number");
    return json.get<std::size_t>();
  }

  std::map<std::string, Definition> named_;
  int nodes_ = 0;
};

}  // namespace

Node ParseSchema(std::string_view text) {
  try {
    return Parser().Parse(ParseJson(text), "", 0);
  } catch (const Json::exception&) {
    throw Invalid("is invalid");
  }
}

}  // namespace tarn::iceberg::avro
