#include "detect/events/sigma_section.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ingest/definition/sections.h"
#include "ingest/definition/yaml_reader.h"

namespace tarn::detect {
namespace {

using ingest::ValueSpec;
using ingest::YamlReader;

/// More than a definition's file can have.
constexpr int kLinesOfFile = 1 << 21;

std::set<std::string> Names(const YamlReader& yaml, const YAML::Node& node) {
  std::set<std::string> names;
  for (const std::string& name : yaml.Texts(node)) names.insert(ToLower(name));
  return names;
}

void CheckMeaning(const SigmaSection& section, const ValueSpec& value) {
  if (value.list() || value.origin == ValueSpec::Origin::kSql) {
    section.lines.Refuse(value.line, "a rule's field cannot be made by sql, each, items or split",
                         "make a column of it, and name that here as $COLUMN");
  }
  for (const ValueSpec& choice : value.first) CheckMeaning(section, choice);
}

void ParseFields(const YamlReader& yaml, const YAML::Node& map, const SigmaSection& section,
                 FieldMeanings& fields) {
  if (!map) return;
  for (const auto& [name, node] : yaml.Entries(map)) {
    if (node.IsNull() && fields.erase(name) > 0) continue;
    const bool any = node.IsMap() && node.size() == 1 && node["any"];
    fields[name] = {ParseValue(yaml, any ? node["any"] : node), any};
    CheckMeaning(section, fields[name].value);
  }
}

Served ParseServed(const YamlReader& yaml, const YAML::Node& node, const SigmaSection& section) {
  yaml.ExpectKeys(node, {"product", "category", "service", "where", "fields", "lacks"});
  Served served{Names(yaml, node["product"]), Names(yaml, node["category"]), Names(yaml, node["service"])};
  if (served.products.empty() && served.categories.empty() && served.services.empty())
    yaml.Refuse(node, "a log source needs a product, a category or a service", "copy a rule's logsource");
  try {
    if (node["where"]) served.where = sigma::ParseSearch(node["where"]);
  } catch (const Error& error) {
    yaml.Refuse(node["where"], error.what(), error.hint());
  }
  ParseFields(yaml, node["fields"], section, served.fields);
  for (std::string& name : yaml.Texts(node["lacks"])) served.lacks.insert(std::move(name));
  return served;
}

FoundIn ParseFoundIn(const YamlReader& yaml, const YAML::Node& node) {
  yaml.ExpectKeys(node, {"fields", "when", "unless"});
  return {yaml.Texts(yaml.Required(node, "fields")),
          {.line = yaml.Line(node),
           .origin = ValueSpec::Origin::kValue,
           .text = "yes",
           .when = ParseTests(yaml, node["when"]),
           .unless = ParseTests(yaml, node["unless"])}};
}

void ParseSection(const YAML::Node& node, SigmaSection& section) {
  const YamlReader yaml(section.lines);
  if (node.IsNull()) return section.serves.clear();
  yaml.ExpectKeys(node, {"serves", "fields", "found_in", "within"});
  if (node["within"]) section.within = yaml.Text(node["within"]) + ".";
  if (node["serves"] && node["serves"].IsNull()) section.serves.clear();
  std::vector<Served> added;
  for (const YAML::Node& entry : yaml.Items(node["serves"]))
    added.push_back(ParseServed(yaml, entry, section));
  std::erase_if(section.serves, [&](const Served& old) {
    return std::ranges::any_of(added, [&](const Served& own) {
      return own.products == old.products && own.categories == old.categories && own.services == old.services;
    });
  });
  std::ranges::move(added, std::back_inserter(section.serves));
  ParseFields(yaml, node["fields"], section, section.fields);
  for (const YAML::Node& entry : yaml.Items(node["found_in"]))
    section.found_in.push_back(ParseFoundIn(yaml, entry));
}

}  // namespace

// A rule that names a category takes it from any product and service, and one that names a service from any
// product.
bool Served::Serves(const LogSource& wanted) const {
  const auto agree = [](const std::set<std::string>& names, const std::string& name, bool optional) {
    return name.empty() ? optional || names.empty() : names.contains(name);
  };
  return agree(categories, wanted.category, false) &&
         agree(services, wanted.service, !wanted.category.empty()) &&
         agree(products, wanted.product, !wanted.category.empty() || !wanted.service.empty());
}

std::vector<std::string> SigmaSection::Spellings(const std::string& field) const {
  if (within.empty()) return {field};
  return {field, field.starts_with(within) ? field.substr(within.size()) : within + field};
}

std::vector<Way> SigmaSection::WaysTo(const LogSource& wanted) const {
  std::vector<Way> ways;
  for (const Served& served : serves) {
    if (served.Serves(wanted)) ways.push_back({&served, served.where});
  }
  if (!ways.empty()) return ways;
  if (wanted.category.empty() && wanted.service.empty()) {
    // A product alone stands for all of its services.
    for (const Served& served : serves) {
      if (served.categories.empty() && served.products.contains(wanted.product))
        ways.push_back({&served, served.where});
    }
  } else if (!wanted.category.empty() && !wanted.service.empty()) {
    // Those of the category that are also of the service.
    for (const Way& service : WaysTo({.product = wanted.product, .service = wanted.service})) {
      for (Way way : WaysTo({.product = wanted.product, .category = wanted.category})) {
        if (service.where != nullptr)
          way.where = way.where == nullptr ? service.where : sigma::AllOf({service.where, way.where});
        ways.push_back(std::move(way));
      }
    }
  }
  return ways;
}

SigmaSection ReadSigmaSection(const ingest::SourceLibrary& library, const std::string& source) {
  SigmaSection section;
  for (const auto& [file, node] : SectionsOf(library, source, "sigma")) {
    section.lines.files.push_back({.name = file, .lines_before = section.lines.lines});
    section.lines.lines += kLinesOfFile;
    try {
      ParseSection(node, section);
    } catch (const YAML::Exception&) {
      YamlReader(section.lines).Refuse(node, "this is not of the form that `sigma` takes");
    }
  }
  return section;
}

}  // namespace tarn::detect
