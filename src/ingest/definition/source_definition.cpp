#include "ingest/definition/source_definition.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "ingest/dedupe/dedupe_spec.h"
#include "ingest/definition/column_schema.h"
#include "ingest/definition/decimal_fields.h"
#include "ingest/definition/index_spec.h"
#include "ingest/definition/keep_spec.h"
#include "ingest/definition/parse_tables.h"
#include "ingest/definition/source_name.h"
#include "ingest/definition/time_fields.h"
#include "ingest/definition/yaml_file.h"
#include "ingest/definition/yaml_reader.h"
#include "ingest/enrich/parse_enrichment.h"

namespace tarn::ingest {
namespace {

/// Of fields and columns together. It bounds how deep their `$names` can lead.
constexpr std::size_t kMostValues = 2000;
constexpr const char* kOcsfBase = "_ocsf";

std::vector<RecogniseRule> ParseRecognise(const YamlReader& yaml, const YAML::Node& node) {
  if (node.IsNull()) return {};
  if (node.IsScalar()) return std::vector<RecogniseRule>(yaml.Flag(node) ? 1 : 0, {yaml.Line(node), {}});
  std::vector<RecogniseRule> rules;
  for (const YAML::Node& rule : yaml.Items(node)) {
    yaml.ExpectKeys(rule, {"when"});
    rules.push_back({yaml.Line(rule), ParseTests(yaml, yaml.Required(rule, "when"))});
  }
  return rules;
}

void ParseSections(const YamlReader& yaml, const YAML::Node& root, SourceDefinition& source) {
  if (root["description"]) source.description = yaml.Text(root["description"]);

  if (root["format"]) ParseFormat(yaml, root["format"], source.format);
  if (root["schema"])
    source.schema = static_cast<ColumnSchema>(yaml.Choice(root["schema"], "schema", {"free", "ocsf", "ecs"}));
  if (root["recognise"]) source.recognise = ParseRecognise(yaml, root["recognise"]);

  ParseTables(yaml, root["tables"], source);
  ParseKeep(yaml, root, source);
  ParseDedupeAndArchive(yaml, root, source);
  // Only its form is checked here. IndexSettings reads it.
  if (IndexSpec unused; root["index"]) ParseIndex(yaml, root["index"], unused);
  if (root["enrich"]) ParseEnrichment(yaml, root["enrich"], source);
  ParseNamedValues(yaml, root["fields"], source.fields);
  ParseNamedValues(yaml, root["columns"], source.columns);
  for (const YAML::Node& rule : yaml.Items(root["quarantine"])) {
    yaml.ExpectKeys(rule, {"when", "reason"});
    source.quarantine.push_back({yaml.Line(rule), ParseTests(yaml, yaml.Required(rule, "when")),
                                 yaml.Text(yaml.Required(rule, "reason"))});
  }
}

void CheckKeys(const YamlReader& yaml, const YAML::Node& root) {
  if (!root.IsMap())
    yaml.Refuse(root, "expected keys such as format and columns",
                "`tarn source new NAME SAMPLE` drafts them");
  yaml.ExpectKeys(root,
                  {
                      "name",    "description", "extends", "format", "schema", "recognise", "fields",
                      "columns", "quarantine",  "enrich",  "drop",   "hash",   "redact",    "keep_original",
                      "tables",  "dedupe",      "archive", "index",  "sigma",
                  });
}

/// Reads a definition's files into one, bases first.
class DefinitionParser {
 public:
  explicit DefinitionParser(const FindBase& find_base) : find_base_(find_base) {}

  SourceDefinition Parse(const DefinitionText& text) && {
    AddFile(text);
    CheckWhole();
    ApplyColumnSchema(source_);
    return std::move(source_);
  }

 private:
  void AddFile(const DefinitionText& text) {
    ParseYamlFile(text, source_, [&](const YAML::Node& root) {
      const YamlReader yaml(source_);
      CheckKeys(yaml, root);
      const std::string name = NameOf(yaml, root, text);
      heirs_.push_back(text.file);
      if (yaml.OptionalText(root, "schema") == "ocsf" && name != kOcsfBase) {
        if (!text.folder.empty()) ocsf_line_ = yaml.Line(root["schema"]);
        AddBase(yaml, root["schema"], kOcsfBase, text);
      }
      for (const std::string& base : yaml.Texts(root["extends"])) {
        const std::vector<RecogniseRule> recognise = source_.recognise;
        AddBase(yaml, root["extends"], base, text);
        // Or a source under another name would lay claim to the original's files.
        if (!base.starts_with('_') && NormalSourceName(base) != name) source_.recognise = recognise;
      }
      heirs_.pop_back();
      source_.name = name;
      ParseSections(yaml, root, source_);
      has_format_ = has_format_ || (root["format"] && root["format"]["type"]);
    });
  }

  static std::string NameOf(const YamlReader& yaml, const YAML::Node& root, const DefinitionText& text) {
    const std::string stem = NormalSourceName(std::filesystem::path(text.file).stem().string());
    std::string name = NormalSourceName(yaml.OptionalText(root, "name").value_or(stem));
    if (!text.folder.empty() && name != stem)
      yaml.Refuse(root["name"], "the source's name is not its file's", "write name: " + stem);
    return name;
  }

  void AddBase(const YamlReader& yaml, const YAML::Node& at, const std::string& name,
               const DefinitionText& heir) {
    DefinitionText base;
    try {
      base = find_base_(name, heir);
    } catch (const Error& error) {
      yaml.Refuse(at, error.what(), error.hint());
    }
    if (std::ranges::count(heirs_, base.file) > 0)
      yaml.Refuse(at, "'" + name + "' extends this source in turn",
                  "move what they share to a file _NAME.yml");
    if (std::ranges::count(source_.files, base.file, &DefinitionFile::name) == 0) AddFile(base);
  }

  void CheckWhole() const {
    if (!has_format_) source_.Refuse(1, "the source has no format", "add one, such as format: {type: json}");
    if (source_.fields.size() + source_.columns.size() > kMostValues) {
      source_.Refuse(1, fmt::format("the source has more than {} fields and columns", kMostValues),
                     "what no column holds is kept in unmapped");
    }
    const auto ts = std::ranges::find(source_.columns, "ts", &NamedValue::name);
    const bool missing = ts == source_.columns.end();
    if (missing || ts->value.type != ValueType::kTimestamp || ts->value.split) {
      source_.Refuse(missing ? 1 : ts->value.line, "a source needs a column 'ts' of type timestamp",
                     "under columns, write ts: {from: FIELD, type: timestamp}");
    }
    const auto class_uid = std::ranges::find(source_.columns, "class_uid", &NamedValue::name);
    if (ocsf_line_ != 0 && (class_uid == source_.columns.end() ||
                            source_.FileOf(class_uid->value.line).name == "built-in _ocsf.yml")) {
      source_.Refuse(
          ocsf_line_, "an OCSF source needs a column 'class_uid'",
          "under columns, write class_uid: {value: 3002} for Authentication, or 0 for a Base Event");
    }
  }

  const FindBase& find_base_;
  SourceDefinition source_;
  /// The files that are waiting for the one being read.
  std::vector<std::string> heirs_;
  bool has_format_ = false;
  int ocsf_line_ = 0;
};

}  // namespace

const DefinitionFile& SourceDefinition::FileOf(int line) const {
  for (const DefinitionFile& file : std::views::reverse(files)) {
    if (file.lines_before < line) return file;
  }
  return files.front();
}

void SourceDefinition::Refuse(int line, const std::string& cause, const std::string& hint) const {
  const DefinitionFile& file = FileOf(line);
  throw Error(ErrorCode::kInvalidConfig,
              fmt::format("{}:{}: {}", file.name, std::max(line - file.lines_before, 1), cause),
              Hint{hint.empty() ? "docs/source-definitions.md says what may stand there" : hint});
}

SourceDefinition ParseSourceDefinition(const DefinitionText& text, const FindBase& find_base) {
  SourceDefinition source = DefinitionParser(find_base).Parse(text);
  source.format.time_fields = TimeFields(source);
  FindDecimalFields(source);
  return source;
}

}  // namespace tarn::ingest
