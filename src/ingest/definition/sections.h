#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <vector>

#include "ingest/definition/source_library.h"

// The sections of a definition that the mapping passes over, since others read them.
namespace tarn::ingest {

struct Section {
  std::string file;  ///< As errors name it.
  YAML::Node node;
};

/// What each of the source's files has under `key`, bases first. Throws like SourceLibrary::Load(), but
/// checks a built-in file's form no further.
std::vector<Section> SectionsOf(const SourceLibrary& library, const std::string& source,
                                const std::string& key);

/// False only if there is none. Parses nothing.
bool MayHaveSection(const SourceDefinition& source, const std::string& key);

}  // namespace tarn::ingest
