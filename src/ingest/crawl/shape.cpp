#include "ingest/crawl/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/external/table.h"
#include "ingest/crawl/csv_layout.h"

namespace tarn::ingest {
namespace {

using catalog::external::FindField;
using catalog::external::HiveTypeName;
using iceberg::Field;
using iceberg::Type;
using iceberg::TypeId;
using enum iceberg::TypeId;

// An object with more keys is a dictionary, and one that is deeper no one's columns. Both stay JSON text.
constexpr std::size_t kMostFields = 200;
constexpr int kMostDepth = 20;

bool Among(TypeId id, std::initializer_list<TypeId> ids) { return std::ranges::count(ids, id) != 0; }

Type WiderDecimal(const Type& a, const Type& b) {
  const auto whole_digits = [](const Type& type) {
    return type.id == kDecimal ? type.precision - type.scale : 19;
  };
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(whole_digits(a), whole_digits(b)) + scale;
  return precision > 38 ? Type{kString} : Type{kDecimal, precision, scale};
}

/// For types that are not both nested alike.
Type Wider(const Type& a, const Type& b) {
  const auto both = [&](std::initializer_list<TypeId> ids) { return Among(a.id, ids) && Among(b.id, ids); };
  if (a.id == b.id && a.id != kDecimal) return a;
  if (both({kInt, kLong})) return {kLong};
  if (both({kInt, kLong, kFloat, kDouble})) return {kDouble};
  if (both({kInt, kLong, kDecimal})) return WiderDecimal(a, b);
  if (both({kDate, kTimestamp, kTimestampTz})) return {std::max(a.id, b.id)};
  return {kString};
}

std::string Inside(const std::string& path, const Type& parent, const Field& field) {
  if (parent.id == kList) return path + "[]";
  return path.empty() ? field.name : path + "." + field.name;
}

/// Records repeat their keys in one order, so `guess` is usually right.
std::size_t PlaceOf(Type& shape, std::string_view name, std::size_t guess) {
  if (guess < shape.fields.size() && shape.fields[guess].name == name) return guess;
  if (const std::optional<std::size_t> found = FindField(shape.fields, name)) return *found;
  shape.fields.push_back({.name = std::string(name), .type = {kNoShape}});
  return shape.fields.size() - 1;
}

Error TooWide() {
  return {ErrorCode::kLimitExceeded,
          fmt::format("the files have more than {} columns", FormatCount(kMostColumns)),
          Hint{"name those that you need in CREATE EXTERNAL TABLE"}};
}

void Observe(Type& shape, const JsonNode& value, int depth);

/// False if the members cannot all be fields.
bool ObserveMembers(Type& shape, const JsonNode& object, int depth, std::size_t most) {
  std::vector<std::string_view> spellings;
  std::size_t next = 0;
  bool distinct = true;
  object.ForEachChild([&](const JsonNode& member) {
    if (shape.fields.size() > most) return;
    if (member.key.empty() || member.key.find('\0') != std::string_view::npos) {
      distinct = false;
      return;
    }
    const std::size_t place = PlaceOf(shape, member.key, next);
    spellings.resize(shape.fields.size());
    distinct = distinct && (spellings[place].empty() || spellings[place] == member.key);
    spellings[place] = member.key;
    Observe(shape.fields[place].type, member, depth + 1);
    next = place + 1;
  });
  return distinct && shape.fields.size() <= most;
}

void Observe(Type& shape, const JsonNode& value, int depth) {
  using Kind = JsonNode::Kind;
  if (value.kind == Kind::kNull || shape.id == kString) return;
  if (value.kind != Kind::kArray && value.kind != Kind::kObject) {
    const TypeId scalar = value.kind == Kind::kString ? kString : TypeOfText(value.text);
    Widen(shape, {value.non_finite() ? kDouble : scalar});
    return;
  }
  const TypeId id = value.kind == Kind::kArray ? kList : kStruct;
  if (shape.id == kNoShape) shape.id = id;
  if (shape.id != id || depth > kMostDepth ||
      (id == kStruct && !ObserveMembers(shape, value, depth, kMostFields))) {
    shape = {kString};
  } else if (id == kList) {
    Type& element = shape.fields[PlaceOf(shape, "element", 0)].type;
    value.ForEachChild([&](const JsonNode& item) { Observe(element, item, depth + 1); });
  }
}

/// Whether a column that someone declared reads text that has this shape, as far as the shape can tell.
bool ReadsText(const Type& declared, const Type& found) {
  if (declared.id == kMap) return found.id == kStruct;
  if (declared.id == kString) return found.nested();
  if (found.nested()) return false;
  if (Among(declared.id, {kInt, kFloat}))
    return found.id == kLong || (declared.id == kFloat && found.id == kDouble);
  return !declared.nested() && !Among(declared.id, {kBoolean, kLong, kDouble});
}

struct Reconciler {
  void Visit(Type& declared, const Type& found, const std::string& path) {
    if (found.id == kNoShape || (text && ReadsText(declared, found))) return;
    if (declared.nested() && declared.id == found.id) {
      for (const Field& field : found.fields) VisitField(declared, field, Inside(path, found, field));
      return;
    }
    Type theirs = found;
    Complete(theirs);
    Type wider = Wider(declared, theirs);
    const std::string name = HiveTypeName(declared);
    if (HiveTypeName(wider) != name) {
      differences.changes.push_back({path, name, HiveTypeName(wider)});
      if (accept) declared = std::move(wider);
    } else if (HiveTypeName(theirs) != name) {
      differences.narrower.push_back({path, name, HiveTypeName(theirs)});
    }
  }

  void VisitField(Type& parent, const Field& field, const std::string& path) {
    if (const std::optional<std::size_t> known = FindField(parent.fields, field.name)) {
      Visit(parent.fields[*known].type, field.type, path);
      return;
    }
    Complete(parent.fields.emplace_back(field).type);
    differences.added.push_back(path + " " + HiveTypeName(parent.fields.back().type));
  }

  bool text;
  bool accept;
  Differences differences;
};

}  // namespace

bool ObserveRecord(Type& rows, const JsonNode& record) {
  const bool distinct = ObserveMembers(rows, record, 0, kMostColumns);
  if (rows.fields.size() > kMostColumns) throw TooWide();
  return distinct;
}

void Widen(Type& shape, const Type& other, std::vector<std::string>* clashes, const std::string& path) {
  if (other.id == kNoShape) return;
  if (shape.id == kNoShape) {
    shape = other;
  } else if (shape.nested() && shape.id == other.id) {
    std::size_t next = 0;
    for (const Field& field : other.fields) {
      next = PlaceOf(shape, field.name, next) + 1;
      Widen(shape.fields[next - 1].type, field.type, clashes, Inside(path, other, field));
    }
    if (path.empty() && shape.fields.size() > kMostColumns) throw TooWide();
  } else {
    const bool differ = shape.id != other.id;
    shape = Wider(shape, other);
    if (differ && shape.id == kString && clashes != nullptr && std::ranges::count(*clashes, path) == 0)
      clashes->push_back(path);
  }
}

void Complete(Type& shape) {
  if (shape.id == kNoShape || (shape.id == kStruct && shape.fields.empty())) shape = {kString};
  for (Field& field : shape.fields) Complete(field.type);
}

Differences Reconcile(Type& declared, const Type& found, bool text, bool accept) {
  Reconciler reconciler{text, accept};
  reconciler.Visit(declared, found, "");
  return std::move(reconciler.differences);
}

}  // namespace tarn::ingest
