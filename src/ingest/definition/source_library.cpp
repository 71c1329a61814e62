#include "ingest/definition/source_library.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "ingest/definition/sections.h"
#include "ingest/definition/source_definition.h"
#include "ingest/definition/source_folder.h"
#include "ingest/definition/source_name.h"
#include "ingest/definition/spelling.h"
#include "ingest/definition/yaml_file.h"
#include "ingest/definition/yaml_reader.h"
#include "ingest/enrich/parse_enrichment.h"
#include "ingest/family/family.h"

namespace tarn::ingest {
namespace {

namespace fs = std::filesystem;

const std::map<std::string, const char*>& BuiltIn() {
  static const std::map<std::string, const char*> definitions = {
#include "built_in_sources.inc"
  };
  return definitions;
}

/// The names that have `name` as a word, as aws_cloudtrail has cloudtrail, come before those spelled like it.
std::string GuessName(const std::string& name, const std::vector<std::string>& names) {
  const auto longer =
      std::ranges::find_if(names, [&](const std::string& known) { return known.ends_with("_" + name); });
  return DidYouMean(longer == names.end() ? name : *longer, names);
}

/// Of the sources that have a file.
std::set<std::string> FileNames(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& [name, yaml] : BuiltIn()) names.insert(name);
  for (const auto& [name, files] : SourceFolder(folder).definitions) names.insert(name);
  std::erase_if(names, [](const std::string& name) { return name.starts_with('_'); });
  return names;
}

[[noreturn]] void RefuseName(const fs::path& folder, std::string_view name) {
  const std::string cause = fmt::format("there is no source named '{}'", name);
  const std::string key = NormalSourceName(name);
  for (const auto& [file, fault] : SourceFolder(folder).misnamed) {
    if (!key.empty() && NormalSourceName(file.filename().string()).starts_with(key + "."))
      throw Error(ErrorCode::kUsage, cause, Hint{fmt::format("rename {}: {}", ShownName(file), fault)});
  }
  const std::set<std::string> known = FileNames(folder);
  std::vector<std::string> names(known.begin(), known.end());
  names.emplace_back("_ocsf");
  const std::string guess = GuessName(key, names);
  throw Error(ErrorCode::kUsage, cause,
              Hint{guess.empty() ? "`tarn sources` lists them, and `tarn source new NAME SAMPLE` drafts one"
                                 : guess + " `tarn sources` lists them"});
}

std::string BuiltInFile(const std::string& name) { return "built-in " + name + ".yml"; }

/// A lake's file that extends its own name means the built-in source, and built-in sources see only each
/// other.
DefinitionText Find(const fs::path& folder, const std::string& name, const DefinitionText* heir) {
  const std::string key = NormalSourceName(name);
  const SourceFolder own(heir == nullptr || !heir->folder.empty() ? folder : fs::path());
  const auto built_in = BuiltIn().find(key);
  if (const auto found = own.definitions.find(key); found != own.definitions.end()) {
    const std::vector<fs::path>& files = found->second;
    if (files.size() > 1) {
      throw Error(ErrorCode::kInvalidConfig,
                  fmt::format("{}:1: {} defines the same source", ShownName(files[0]), ShownName(files[1])),
                  Hint{"remove one of them"});
    }
    if (heir == nullptr || heir->file != ShownName(files[0]) || built_in == BuiltIn().end())
      return ReadYamlFile(files[0]);
  }
  if (built_in == BuiltIn().end()) RefuseName(folder, name);
  return {BuiltInFile(key), built_in->second};
}

SourceDefinition Parse(const fs::path& folder, const DefinitionText& text) {
  SourceDefinition source = ParseSourceDefinition(
      text, [&](const std::string& name, const DefinitionText& heir) { return Find(folder, name, &heir); });
  if (SourceFolder(folder).definitions.contains(kAllSources))
    AddLakeEnrichment(Find(folder, kAllSources, nullptr), source);
  return source;
}

/// `read` has the files so far, each of which counts once.
void GatherSections(const fs::path& folder, const DefinitionText& text, const std::string& key,
                    SourceDefinition& read, std::vector<Section>& sections) {
  if (std::ranges::count(read.files, text.file, &DefinitionFile::name) > 0) return;
  ParseYamlFile(text, read, [&](const YAML::Node& root) {
    for (const std::string& base : YamlReader(read).Texts(root["extends"]))
      GatherSections(folder, Find(folder, base, &text), key, read, sections);
    if (root[key]) sections.push_back({text.file, root[key]});
  });
}

}  // namespace

std::vector<Section> SectionsOf(const SourceLibrary& library, const std::string& source,
                                const std::string& key) {
  const std::string name = library.Resolve(source);
  const std::optional<Membership> membership = FindFamily(library, name);
  SourceDefinition read;
  std::vector<Section> sections;
  GatherSections(library.folder(),
                 membership ? MemberText(library, *membership) : Find(library.folder(), name, nullptr), key,
                 read, sections);
  return sections;
}

bool MayHaveSection(const SourceDefinition& source, const std::string& key) {
  const auto is_own = [](const DefinitionFile& file) { return !file.folder.empty(); };
  return std::ranges::any_of(source.files, is_own) ||
         std::ranges::any_of(BuiltIn(), [&](const auto& built_in) {
           return std::ranges::count(source.files, BuiltInFile(built_in.first), &DefinitionFile::name) > 0 &&
                  std::string_view(built_in.second).find("\n" + key + ":") != std::string_view::npos;
         });
}

bool HasDefinition(const fs::path& folder, const std::string& name) {
  return BuiltIn().contains(name) || SourceFolder(folder).definitions.contains(name);
}

DefinitionText FindDefinitionText(const fs::path& folder, std::string_view name) {
  return Find(folder, std::string(name), nullptr);
}

SourceDefinition ParseOwnDefinition(const fs::path& folder, const std::string& name,
                                    const std::string& yaml) {
  return Parse(folder, {ShownName(folder / (name + ".yml")), yaml, folder});
}

SourceDefinition ParseSourceDefinition(const std::string& file, const std::string& yaml) {
  return Parse({}, {file, yaml});
}

std::set<std::string> SourceLibrary::Names() const {
  std::set<std::string> names = FileNames(folder_);
  for (const auto& [name, files] : SourceFolder(folder_).definitions) {
    try {
      if (!names.contains(name)) continue;
      for (std::string& member : TablesOf(*this, name)) names.insert(std::move(member));
    } catch (const Error&) {
      // Load() tells of the mistake.
    }
  }
  return names;
}

std::string SourceLibrary::Resolve(std::string_view name) const {
  std::string key = NormalSourceName(name);
  if (!FileNames(folder_).contains(key) && !FindFamily(*this, key)) RefuseName(folder_, name);
  return key;
}

SourceDefinition SourceLibrary::Load(std::string_view name) const {
  const std::string key = Resolve(name);
  const std::optional<Membership> membership = FindFamily(*this, key);
  if (!membership) return Parse(folder_, Find(folder_, key, nullptr));
  SourceDefinition member = Parse(folder_, MemberText(*this, *membership));
  member.files.erase(member.files.begin());  // The user has no such file.
  return member;
}

std::vector<SourceInfo> SourceLibrary::List() const {
  const SourceFolder own(folder_);
  std::vector<SourceInfo> sources;
  for (const std::string& name : Names()) {
    SourceInfo& info = sources.emplace_back(
        name, "", own.definitions.contains(name) ? ShownName(own.definitions.at(name).front()) : "");
    try {
      info.description = Load(name).description;
    } catch (const Error& error) {
      info.description = fmt::format("has a mistake: {}", error.what());
    }
  }
  for (const auto& [file, fault] : own.misnamed)
    sources.emplace_back(file.filename(), "has a mistake: " + fault, ShownName(file));
  return sources;
}

}  // namespace tarn::ingest
