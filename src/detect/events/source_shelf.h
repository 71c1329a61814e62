#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "detect/events/sigma_section.h"
#include "iceberg/schema.h"
#include "ingest/mapping/step.h"

namespace tarn::detect {

/// A source whose definition is sound. An empty one stands for a table that has none.
struct KnownSource {
  ingest::SourceDefinition definition;
  SigmaSection section;
  /// Of a new table.
  iceberg::Schema schema;
  /// By each leaf's path.
  std::map<std::string, ingest::Lineage> lineages;
};

using SourcePtr = std::shared_ptr<const KnownSource>;

/// Reads each of a lake's source definitions once, until a file in their folder changes. The shelves of a
/// process share what they have read.
class SourceShelf {
 public:
  struct Entry {
    /// If it has a mistake, the last sound one that was read, or null.
    SourcePtr source;
    std::string mistake;
  };

  /// Call before each use. True if what it gave before may be out of date.
  bool Refresh(const std::filesystem::path& folder);

  const Entry& Load(const std::string& name);
  /// Of the sources that have tables, which a family does not.
  const std::set<std::string>& Names();
  /// Without reading the rest. If it has a mistake, that of the built-in source, or an empty one.
  const SigmaSection& SectionOf(const std::string& name);
  /// By source, the mistake for which SectionOf() gave an empty one.
  std::map<std::string, std::string> UnreadSections();

 private:
  struct Stock;

  std::shared_ptr<Stock> stock_;
};

}  // namespace tarn::detect
