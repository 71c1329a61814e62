#pragma once

#include <cstddef>
#include <nlohmann/json_fwd.hpp>
#include <set>
#include <string>
#include <vector>

#include "policy/alert_reads.h"
#include "upkeep/erase/row_survey.h"

namespace tarn::query {

/// Remembers enough of erased rows to know the matches that were made from them.
class ErasedEvents {
 public:
  /// `reads` says which columns a match may have.
  void Note(const upkeep::Erasure& erasure, const iceberg::TableMetadata& table,
            const iceberg::DataFile& file, const std::vector<bool>& erased, const policy::NamedReads& reads);

  /// Of a row of system.alert_events, or of one of its earlier events, with `fields` and `columns` parsed. An
  /// event that has no uid counts if a row of its time was erased, unless one of its fields rules that out.
  bool Has(const nlohmann::json& event);

 private:
  bool Contains(std::size_t hash);

  /// Of each row's table and time: alone, with its uid, and with each of its noted cells.
  std::vector<std::size_t> hashes_;
  bool sorted_ = true;
  /// By a table's UUID, the columns that are noted in all of its erased rows.
  std::map<std::string, std::set<std::string>> noted_;
};

}  // namespace tarn::query
