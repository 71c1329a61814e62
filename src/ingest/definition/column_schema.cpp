#include "ingest/definition/column_schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <sstream>

#include "base/error.h"
#include "ingest/definition/source_library.h"
#include "ingest/definition/spelling.h"
#include "ingest/definition/stored_type.h"

namespace tarn::ingest {
namespace {

struct Attribute {
  ValueType type = ValueType::kString;
  bool list = false;
};

/// By dotted name. The members of a list's structs follow its own.
using Attributes = std::map<std::string, Attribute>;

/// Calls `visit(name, value, list)` for a column, and for each member of its structs.
template <typename Spec, typename Visit>
void ForEachAttribute(const std::string& name, Spec& value, const Visit& visit) {
  if (value.columns.size() == 1 && value.columns[0].name.empty())
    return visit(name, value.columns[0].value, true);
  visit(name, value, value.list());
  for (auto& member : value.columns) visit(name + "." + member.name, member.value, false);
  for (auto& item : value.structs) {
    for (auto& member : item) visit(name + "." + member.name, member.value, false);
  }
}

Attributes ReadBuiltInAttributes() {
  Attributes attributes;
  const auto note = [&](const std::string& name, const ValueSpec& value, bool list) {
    const ValueType type = value.type.value_or(ValueType::kString);
    Attribute& known = attributes.try_emplace(name, type, list).first->second;
    // These check more than the plain types that they are stored as.
    if (type == ValueType::kIp || type == ValueType::kPort || type == ValueType::kEpochMs) known.type = type;
  };
  const SourceLibrary built_in;
  for (const std::string& name : built_in.Names()) {
    const SourceDefinition source = built_in.Load(name);
    if (std::ranges::count(source.columns, "class_uid", &NamedValue::name) == 0) continue;
    for (const NamedValue& column : source.columns) ForEachAttribute(column.name, column.value, note);
  }
  return attributes;
}

Attributes CommonEcsFields() {
  Attributes fields;
  const auto add = [&](Attribute attribute, const std::string& names, const std::string& prefix = "") {
    std::istringstream words(names);
    for (std::string name; words >> name;) fields[prefix + name] = attribute;
  };
  for (const char* side : {"source.", "destination.", "client.", "server."}) {
    add({ValueType::kIp}, "ip nat.ip", side);
    add({ValueType::kLong}, "port nat.port bytes packets as.number", side);
    add({}, "address domain mac user.name geo.city_name geo.country_iso_code geo.country_name", side);
  }
  add({ValueType::kTimestamp},
      "event.created event.start event.end event.ingested file.created file.mtime process.start");
  add({ValueType::kLong},
      "event.duration event.sequence event.severity file.size http.request.bytes http.request.body.bytes "
      "http.response.bytes http.response.body.bytes http.response.status_code network.bytes network.packets "
      "process.pid process.parent.pid process.exit_code url.port");
  add({ValueType::kDouble}, "event.risk_score");
  add({ValueType::kBoolean}, "tls.established tls.resumed");
  add({ValueType::kIp}, "network.forwarded_ip");
  add({ValueType::kIp, true}, "host.ip observer.ip related.ip dns.resolved_ip");
  add({ValueType::kString, true},
      "event.category event.type process.args related.user related.hosts tags user.roles");
  add({},
      "message event.action event.code event.dataset event.id event.kind event.module event.original "
      "event.outcome "
      "event.provider event.reason cloud.account.id cloud.provider cloud.region dns.question.name "
      "dns.question.type "
      "dns.response_code error.code error.message file.name file.path file.hash.md5 file.hash.sha1 "
      "file.hash.sha256 "
      "host.hostname host.id host.name http.request.method http.request.referrer http.version log.level "
      "log.logger "
      "network.direction network.protocol network.transport process.command_line process.executable "
      "process.name "
      "rule.id rule.name service.name trace.id url.domain url.full url.original url.path url.query "
      "url.scheme "
      "user.domain user.email user.id user.name user_agent.original");
  return fields;
}

std::vector<std::string> Words(const std::string& name) {
  std::vector<std::string> words;
  for (const auto word : std::views::split(name, '.')) words.emplace_back(word.begin(), word.end());
  return words;
}

class SchemaCheck {
 public:
  SchemaCheck(const SourceDefinition& source, const char* schema, const Attributes& attributes)
      : source_(source), schema_(schema), attributes_(attributes) {
    for (const std::string& name : std::views::keys(attributes)) {
      names_.push_back(name);
      for (std::string& word : Words(name)) words_.insert(std::move(word));
    }
  }

  void operator()(const std::string& name, ValueSpec& value, bool list) const {
    const auto known = attributes_.find(name);
    if (known == attributes_.end()) return CheckUnknown(name, value.line);
    const Attribute& attribute = known->second;
    if (list != attribute.list) {
      source_.Refuse(value.line, fmt::format("in {}, '{}' is {} list", schema_, name, list ? "no" : "a"),
                     list ? "take one value, such as with at: 0" : "make it with each, items or split");
    }
    if (!value.columns.empty() || !value.structs.empty()) return;
    if (!value.type) value.type = attribute.type;
    if (StoredAs(*value.type).name != StoredAs(attribute.type).name) {
      source_.Refuse(value.line,
                     fmt::format("in {}, '{}' is of type {}, not {}", schema_, name,
                                 StoredAs(attribute.type).name, StoredAs(*value.type).name),
                     "leave out its type, so that it is the same in every table");
    }
  }

 private:
  void CheckUnknown(const std::string& name, int line) const {
    if (const auto inner = attributes_.lower_bound(name + ".");
        inner != attributes_.end() && inner->first.starts_with(name + ".")) {
      source_.Refuse(line, fmt::format("in {}, '{}' is an object", schema_, name),
                     "name one of its attributes, such as " + inner->first);
    }
    // The schema has many attributes that Tarn does not know, and some are a letter apart, as uid and pid.
    const std::vector<std::string> words = Words(name);
    const auto odd =
        std::ranges::find_if(words, [&](const std::string& word) { return !words_.contains(word); });
    if (odd == words.end()) return;
    const auto nearest = NearestName(name, names_, 1);
    if (!nearest || (odd->size() < kShortestTelling && !std::ranges::is_permutation(name, *nearest))) return;
    source_.Refuse(line, fmt::format("'{}' looks like a misspelt attribute of {}", name, schema_),
                   fmt::format("did you mean '{}'? If not, write schema: free{}", *nearest,
                               source_.schema == ColumnSchema::kOcsf ? " and extends: _ocsf" : ""));
  }

  static constexpr std::size_t kShortestTelling = 4;

  const SourceDefinition& source_;
  const char* schema_;
  const Attributes& attributes_;
  std::vector<std::string> names_;
  std::set<std::string> words_;
};

const Attributes& AttributesOf(ColumnSchema schema) {
  if (schema == ColumnSchema::kEcs) {
    static const Attributes ecs = CommonEcsFields();
    return ecs;
  }
  static const Attributes ocsf = ReadBuiltInAttributes();
  return ocsf;
}

}  // namespace

void ApplyColumnSchema(SourceDefinition& source) {
  const auto own = [&](const NamedValue& column) { return !source.FileOf(column.value.line).folder.empty(); };
  if (source.schema == ColumnSchema::kFree || std::ranges::none_of(source.columns, own)) return;
  const SchemaCheck check(source, source.schema == ColumnSchema::kEcs ? "ECS" : "OCSF",
                          AttributesOf(source.schema));
  for (NamedValue& column : source.columns) {
    if (own(column) && column.name != "ts") ForEachAttribute(column.name, column.value, check);
  }
}

}  // namespace tarn::ingest
