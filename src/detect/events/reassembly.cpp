// The part of RecordReader that puts together again what lists, cuts and joins took apart.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "detect/events/record_reader.h"
#include "ingest/decode/json_text.h"
#include "ingest/mapping/conversions.h"
#include "ingest/mapping/text_steps.h"

namespace tarn::detect {
namespace {

using ingest::Value;

std::string WithPort(std::string_view host, std::string_view port, bool brackets) {
  const bool ipv6 = brackets && host.find(':') != std::string_view::npos;
  return fmt::format("{}{}{}{}{}", ipv6 ? "[" : "", host, ipv6 ? "]" : "", port.empty() ? "" : ":", port);
}

std::string Whole(std::string_view kind, const ingest::Cutter::Pieces& pieces) {
  if (kind == "endpoint") return WithPort(pieces[0], pieces[1], !pieces[1].empty());
  if (kind == "arn") return fmt::format("arn:{}", fmt::join(pieces.begin(), pieces.begin() + 5, ":"));
  if (kind == "request")
    return fmt::format("{} {}{}{}", pieces[0], pieces[1], pieces[2].empty() ? "" : " ", pieces[2]);
  return fmt::format("{}{}{}{}{}{}", pieces[0], pieces[0].empty() ? "" : "://",
                     WithPort(pieces[1], pieces[2], true), pieces[3], pieces[4].empty() ? "" : "?",
                     pieces[4]);
}

}  // namespace

Value RecordReader::Observe(Holder& holder) {
  if (holder.kind == Holder::Kind::kCut) return Uncut(holder);
  if (holder.kind == Holder::Kind::kJoined) return PartOfJoin(holder);
  const Value stored = Stored(holder.column.cell);
  if (stored.null() || holder.kind == Holder::Kind::kColumn || holder.kind == Holder::Kind::kValues)
    return stored;
  if (holder.kind == Holder::Kind::kObjects) return Objects(holder);
  if (holder.kind == Holder::Kind::kItem) return Item(holder);
  Texts pieces;
  AddTexts(stored, pieces);
  return Value::Of(tree_.arena().Copy(fmt::to_string(fmt::join(pieces, holder.text))), 0);
}

std::vector<Value> RecordReader::Elements(CellId list) {
  std::vector<Value> values;
  const Value json = Stored(list);
  if (!json.textual()) return values;
  for (const JsonTree::NodeId node : tree_.Elements(tree_.Add(json.text())))
    values.push_back(tree_.ValueOf(node));
  return values;
}

Value RecordReader::Objects(const Holder& holder) {
  std::vector<std::string> objects;
  for (const auto& [name, cell] : holder.members) {
    const std::vector<Value> values = Elements(cell);
    objects.resize(std::max(objects.size(), values.size()));
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (values[at].null()) continue;
      Value json;
      Convert(&values[at], 1, ingest::ValueType::kJson, tree_.arena(), &json);
      ingest::AppendJsonString(name, objects[at] += objects[at].empty() ? "" : ",");
      (objects[at] += ':') += json.text();
    }
  }
  const std::string array = objects.empty() ? "[]" : fmt::format("[{{{}}}]", fmt::join(objects, "},{"));
  return Value::Of(tree_.arena().Copy(array), 0, ingest::Kind::kJson);
}

/// An item that lacked a value was left out, so each element is that of the next item whose constants it has.
Value RecordReader::Item(const Holder& holder) {
  const std::vector<Value> values = Elements(holder.column.cell);
  std::size_t element = 0;
  for (std::size_t place = 0; element < values.size() && place <= holder.place; ++place) {
    const bool present = std::ranges::all_of(holder.marks[place], [&](const Holder::Member& mark) {
      const std::vector<Value> constants = Elements(mark.cell);
      return element < constants.size() && constants[element].text() == mark.text;
    });
    if (present && place == holder.place) return values[element];
    element += present ? 1 : 0;
  }
  return {};
}

Value RecordReader::Uncut(const Holder& holder) {
  ingest::Cutter::Pieces pieces;
  for (std::size_t place = 0; place < holder.pieces.size(); ++place) {
    const Known piece = holder.pieces[place] == nullptr ? Value() : Held(*holder.pieces[place]);
    if (!piece) return {};
    pieces[place] = TextOf(*piece, tree_.arena());
  }
  if (std::ranges::all_of(pieces, &std::string_view::empty)) return {};
  return Value::Of(tree_.arena().Copy(Whole(holder.text, pieces)), 0);
}

/// A part may have the joint in it, so those at the ends that the row has elsewhere are taken off first.
Value RecordReader::PartOfJoin(const Holder& holder) {
  const Value joined = Held(*holder.join->origin).value_or(Value());
  if (!joined.textual()) return {};
  std::string_view rest = joined.text();
  const std::string& joint = holder.join->text;
  const std::vector<ValueNode*>& parts = holder.join->inputs;
  const auto known = [&](std::size_t place) {
    return std::string(TextOf(Trace(*parts[place], {}, false, holder), tree_.arena()));
  };

  for (std::size_t place = 0; place < holder.place; ++place) {
    const std::string part = known(place);
    const std::size_t end = !part.empty() && rest.starts_with(part + joint) ? part.size() : rest.find(joint);
    rest.remove_prefix(end == std::string_view::npos ? rest.size() : end + joint.size());
  }
  for (std::size_t place = parts.size() - 1; place > holder.place; --place) {
    const std::string part = known(place);
    const bool fits = !part.empty() && rest.ends_with(joint + part);
    rest = rest.substr(0, fits ? rest.size() - joint.size() - part.size() : rest.rfind(joint));
  }

  return Value::Of(rest, 0);
}

}  // namespace tarn::detect
