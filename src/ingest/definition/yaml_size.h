#pragma once

#include <cstddef>
#include <string>

namespace tarn::ingest {

/// About how many bytes the text's documents take once they are loaded and their aliases are followed.
/// Throws YAML::Exception. It must come before YAML::LoadAll(), which never returns for some mistakes.
std::size_t MeasureYaml(const std::string& text);

}  // namespace tarn::ingest
