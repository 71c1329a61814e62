#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "detect/events/log_source.h"
#include "detect/sigma/condition.h"
#include "ingest/definition/source_definition.h"
#include "ingest/definition/source_library.h"

// The section `sigma` of a source definition, as docs/sigma-sources.md describes it.
namespace tarn::detect {

struct Meaning {
  ingest::ValueSpec value;
  /// It has the texts of all of the value's choices, and not just of the first.
  bool any = false;
};

/// By the name that rules give it.
using FieldMeanings = std::map<std::string, Meaning>;

/// Log sources whose events are those of a table that pass one test.
struct Served {
  std::set<std::string> products;
  std::set<std::string> categories;
  std::set<std::string> services;
  /// Null for every event.
  sigma::Condition where;
  FieldMeanings fields;
  /// What its events never have. `*` is whatever the definition does not name.
  std::set<std::string> lacks;

  bool Serves(const LogSource& wanted) const;
};

/// Which of a table's events are of a log source, and whose names their fields have.
struct Way {
  const Served* served = nullptr;
  /// Null for every event.
  sigma::Condition where;
};

/// The events in which fields that share a column with others are to be expected.
struct FoundIn {
  std::vector<std::string> fields;
  /// A constant with the tests.
  ingest::ValueSpec events;
};

struct SigmaSection {
  /// Only its files, by which a value's line is found.
  ingest::SourceDefinition lines;
  std::vector<Served> serves;
  FieldMeanings fields;
  std::vector<FoundIn> found_in;
  /// An object and its dot, which a field's name means the same with and without. May be empty.
  std::string within;

  /// The name, and then the other that `within` gives it.
  std::vector<std::string> Spellings(const std::string& field) const;
  std::vector<Way> WaysTo(const LogSource& wanted) const;
};

/// With those of its bases. Throws kInvalidConfig, and kUsage if there is no such source.
SigmaSection ReadSigmaSection(const ingest::SourceLibrary& library, const std::string& source);

}  // namespace tarn::detect
