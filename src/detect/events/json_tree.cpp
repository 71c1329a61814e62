#include "detect/events/json_tree.h"

#include <simdjson.h>

#include <algorithm>

#include "base/text.h"
#include "ingest/decode/field_tree.h"
#include "ingest/mapping/inner_text.h"

namespace tarn::detect {
namespace {

namespace ondemand = simdjson::ondemand;
using ingest::Value;

/// Bounds the stack.
constexpr int kDeepest = 1024;
/// How many of an event's documents are looked for before one is parsed.
constexpr std::size_t kMostRemembered = 32;

/// From 0 to 63, and the same for a path and for any spelling of a key that it starts with.
std::uint8_t StartOf(std::string_view name) {
  unsigned hash = 0;
  int taken = 0;
  for (const char c : name) {
    if (c == '.' || c == '_' || c == '-') break;
    if (c == ' ') continue;
    hash = (hash * 11) + (static_cast<unsigned char>(c) | 0x20U);
    if (++taken == 3) break;
  }
  return hash % 64;
}

bool IsContainer(std::string_view json) { return json.front() == '{' || json.front() == '['; }

bool Fits(std::string_view key, std::string_view path) {
  return key.size() == path.size() || (key.size() < path.size() && path[key.size()] == '.');
}

bool StartsWithKey(std::string_view path, std::string_view key) {
  return Fits(key, path) && path.starts_with(key);
}

/// How much of the path is the key in another spelling, or 0.
std::size_t AlikeLength(std::string_view key, std::string_view path, JsonTree::Spelling spelling) {
  if (Fits(key, path) && ingest::SameFieldName(path.substr(0, key.size()), key)) return key.size();
  return spelling == JsonTree::Spelling::kLoose ? UnspacedLength(key, path) : 0;
}

std::string_view Trimmed(std::string_view json) {
  while (!json.empty() && static_cast<unsigned char>(json.back()) <= ' ') json.remove_suffix(1);
  return json;
}

}  // namespace

std::size_t UnspacedLength(std::string_view key, std::string_view path) {
  std::size_t length = 0;
  for (const char c : key) {
    if (c == ' ') continue;
    if (length == path.size() || ToLower(c) != ToLower(path[length])) return 0;
    ++length;
  }
  return length == path.size() || path[length] == '.' ? length : 0;
}

class JsonTree::Parser {
 public:
  Parser(std::vector<Node>& nodes, ingest::Arena& arena) : nodes_(nodes), arena_(arena) {}

  bool Parse(std::string_view json) {
    ondemand::value root;
    end_ = json.data() + json.size();
    return Ok(parser_.iterate(json.data(), json.size(), json.size() + ingest::kPadding).get(document_)) &&
           Ok(document_.get_value().get(root)) && Take(root, {}, 0) && document_.at_end();
  }

 private:
  static bool Ok(simdjson::error_code error) { return error == simdjson::SUCCESS; }

  bool Take(ondemand::value& value, std::string_view name, int depth) {
    const auto id = static_cast<NodeId>(nodes_.size());
    const std::string_view token = Trimmed(value.raw_json_token());
    if (token.empty()) return false;
    nodes_.push_back({name, token, 0, id + 1, StartOf(name)});
    if (!IsContainer(token)) return true;
    if (depth == kDeepest || !(token.front() == '{' ? Members(value, id, depth) : Items(value, depth)))
      return false;
    const char* end = end_;
    std::ignore = document_.current_location().get(end);
    nodes_[id].json = Trimmed({token.begin(), end});
    nodes_[id].end = static_cast<NodeId>(nodes_.size());
    return true;
  }

  bool Members(ondemand::value& value, NodeId id, int depth) {
    ondemand::object object;
    if (!Ok(value.get_object().get(object))) return false;
    for (auto member : object) {
      if (!Ok(member.error())) return false;
      ondemand::field& field = member.value_unsafe();
      const std::string_view name = ingest::ReadJsonValue(Trimmed(field.key_raw_json_token()), arena_).text();
      const std::size_t first = nodes_.size();
      if (!Take(field.value(), name, depth + 1)) return false;
      nodes_[id].starts |= std::uint64_t{1} << nodes_[first].start;
    }
    return true;
  }

  bool Items(ondemand::value& value, int depth) {
    ondemand::array array;
    if (!Ok(value.get_array().get(array))) return false;
    for (auto element : array) {
      if (!Ok(element.error()) || !Take(element.value_unsafe(), {}, depth + 1)) return false;
    }
    return true;
  }

  std::vector<Node>& nodes_;
  ingest::Arena& arena_;
  ondemand::parser parser_;
  ondemand::document document_;
  const char* end_ = nullptr;
};

JsonTree::JsonTree() : parser_(std::make_unique<Parser>(nodes_, arena_)) {}

JsonTree::~JsonTree() = default;

void JsonTree::Clear() {
  nodes_.clear();
  roots_.clear();
  arena_.Clear();
}

JsonTree::NodeId JsonTree::Add(std::string_view json) {
  if (!ingest::StartsLikeJson(json)) return kNowhere;
  for (const NodeId root : roots_) {
    if (nodes_[root].json.begin() == json.begin() && nodes_[root].json.end() == json.end()) return root;
  }
  const auto root = static_cast<NodeId>(nodes_.size());
  if (!parser_->Parse(json)) {
    nodes_.resize(root);
    return kNowhere;
  }
  if (roots_.size() < kMostRemembered) roots_.push_back(root);
  return root;
}

void JsonTree::Find(NodeId from, std::string_view path, Spelling spelling, std::vector<NodeId>& found) {
  if (from == kNowhere) return;
  const char kind = nodes_[from].json.front();
  if (kind == '{') {
    FindMember(from, path, spelling, found);
  } else if (kind == '[') {
    for (NodeId element = from + 1; element < nodes_[from].end; element = nodes_[element].end)
      Find(element, path, spelling, found);
  } else if (kind == '"') {
    Find(Add(ValueOf(from).text()), path, spelling, found);
  }
}

void JsonTree::FindMember(NodeId object, std::string_view path, Spelling spelling,
                          std::vector<NodeId>& found) {
  const std::uint8_t start = StartOf(path);
  if (((nodes_[object].starts >> start) & 1) == 0) return;
  const std::size_t before = found.size();
  // True if there is no more to look for.
  const auto enter = [&](NodeId member, std::size_t size) {
    size == path.size() ? found.push_back(member) : Find(member, path.substr(size + 1), spelling, found);
    return found.size() > before && spelling != Spelling::kLoose;
  };
  bool any_alike = false;
  for (NodeId member = object + 1; member < nodes_[object].end; member = nodes_[member].end) {
    if (nodes_[member].start != start) continue;
    const std::string_view name = nodes_[member].name;
    if (!StartsWithKey(path, name)) {
      any_alike = true;
    } else if (enter(member, name.size())) {
      return;
    }
  }
  if (found.size() > before || !any_alike || spelling == Spelling::kExact) return;
  for (NodeId member = object + 1; member < nodes_[object].end; member = nodes_[member].end) {
    const std::string_view name = nodes_[member].name;
    if (nodes_[member].start != start || StartsWithKey(path, name)) continue;
    const std::size_t size = AlikeLength(name, path, spelling);
    if (size > 0 && enter(member, size)) return;
  }
}

Value JsonTree::ValueOf(NodeId node) { return ingest::ReadJsonValue(nodes_[node].json, arena_); }

void JsonTree::AddTexts(NodeId node, std::vector<std::string_view>& texts) {
  if (node == kNowhere) return;
  if (nodes_[node].json.front() == '[') {
    for (NodeId element = node + 1; element < nodes_[node].end; element = nodes_[element].end)
      AddTexts(element, texts);
  } else if (const Value value = ValueOf(node); !value.null()) {
    texts.push_back(value.text());
  }
}

void JsonTree::AddLeaves(NodeId node, std::vector<std::string_view>& texts) {
  if (node == kNowhere) return;
  for (NodeId inner = node; inner < nodes_[node].end; ++inner) {
    if (!IsContainer(nodes_[inner].json)) AddTexts(inner, texts);
  }
}

std::vector<std::string_view> JsonTree::Keys(NodeId root, NodeId node) const {
  std::vector<std::string_view> keys;
  for (NodeId at = root; at != node; keys.push_back(nodes_[at].name)) {
    if (nodes_[at].json.front() != '{' || node >= nodes_[at].end) return {};
    for (++at; nodes_[at].end <= node;) at = nodes_[at].end;
  }
  return keys;
}

std::vector<JsonTree::NodeId> JsonTree::Elements(NodeId node) const {
  std::vector<NodeId> elements;
  if (node == kNowhere) return elements;
  for (NodeId element = node + 1; element < nodes_[node].end; element = nodes_[element].end)
    elements.push_back(element);
  return elements;
}

}  // namespace tarn::detect
