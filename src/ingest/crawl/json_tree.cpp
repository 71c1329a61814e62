#include "ingest/crawl/json_tree.h"

#include <simdjson.h>

#include <vector>

#include "ingest/decode/byte_block.h"
#include "ingest/decode/json_text.h"

namespace tarn::ingest {
namespace {

namespace ondemand = simdjson::ondemand;
using Kind = JsonNode::Kind;

std::string_view TrimEnd(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

}  // namespace

std::string JsonNode::Compact() const {
  std::string compact(text.size() + kPadding, '\0');
  std::size_t size = 0;
  if (simdjson::minify(text.data(), text.size(), compact.data(), size) != simdjson::SUCCESS)
    return std::string(text);
  compact.resize(size);
  return compact;
}

struct JsonParser::State {
  void Read(std::string_view record) {
    if (!simdjson::validate_utf8(record)) {
      repaired = RepairText(record, true);
      repaired.reserve(repaired.size() + kPadding);
      record = repaired;
    }
    nodes.clear();
    end = record.end();
    document = parser.iterate(record, record.size() + kPadding);
    Add({}, document.get_value(), 1);
    if (!document.at_end()) throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
  }

  void Add(std::string_view key, ondemand::value value, std::size_t depth) {
    const std::size_t index = nodes.size();
    nodes.push_back({.key = key, .text = TrimEnd(value.raw_json_token())});
    JsonNode& node = nodes.back();
    switch (value.type()) {
      case ondemand::json_type::string:
        node.kind = Kind::kString;
        node.text = value.get_string(true);
        return;
      case ondemand::json_type::array:
      case ondemand::json_type::object:
        AddChildren(index, value, depth);
        return;
      default:
        if (node.text == "null") return;
        node.kind = node.text == "true" || node.text == "false" ? Kind::kBoolean : Kind::kNumber;
        if (node.kind == Kind::kNumber && !IsJsonNumber(node.text) && !node.non_finite())
          throw simdjson::simdjson_error(simdjson::NUMBER_ERROR);
    }
  }

  void AddChildren(std::size_t index, ondemand::value value, std::size_t depth) {
    if (depth > most_depth) throw simdjson::simdjson_error(simdjson::DEPTH_ERROR);
    const char* start = nodes[index].text.data();
    std::size_t children = 0;
    if (*start == '[') {
      for (auto element : value.get_array()) {
        Add({}, element.value(), depth + 1);
        ++children;
      }
    } else {
      for (auto member : value.get_object()) {
        const std::string_view key = member.unescaped_key(true);
        Add(key, member.value(), depth + 1);
        ++children;
      }
    }
    JsonNode& node = nodes[index];
    node.kind = *start == '[' ? Kind::kArray : Kind::kObject;
    node.text = TrimEnd({start, document.at_end() ? end : document.current_location().value()});
    node.children = children;
    node.nodes = nodes.size() - index;
  }

  std::size_t most_depth = 0;
  ondemand::parser parser;
  ondemand::document document;
  const char* end = nullptr;
  std::string repaired;
  std::vector<JsonNode> nodes;
};

JsonParser::JsonParser(std::size_t most_depth) : state_(std::make_unique<State>()) {
  state_->most_depth = most_depth;
}

JsonParser::~JsonParser() = default;

const JsonNode* JsonParser::Parse(std::string_view record) {
  if (!record.starts_with('{')) {
    fault_ = "it is not a JSON object";
    return nullptr;
  }
  try {
    state_->Read(record);
    return state_->nodes.data();
  } catch (const simdjson::simdjson_error& error) {
    fault_ = error.error() == simdjson::DEPTH_ERROR ? "it nests deeper than limits.json_depth"
                                                    : "it is not valid JSON";
    return nullptr;
  }
}

}  // namespace tarn::ingest
