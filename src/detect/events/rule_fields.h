#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "detect/events/record_reader.h"
#include "detect/events/source_shelf.h"
#include "iceberg/table_metadata.h"
#include "ingest/definition/keep_spec.h"

namespace tarn::detect {

/// What a name in a rule stands for on one table.
struct RuleField {
  struct Place {
    Origin* field = nullptr;
    ValueNode* value = nullptr;
    CellId cell = kNoCell;
    std::string path;  ///< Inside the cell.
  };

  /// The first that a row has counts. With none, the table's events never have it.
  std::vector<Place> places;
  /// All of the places count.
  bool any = false;
  bool keywords = false;
  /// Some column that can be read may have it.
  bool somewhere = false;
  /// Why its values cannot be read, though events may have had them.
  std::string obstacle;
  /// How they may differ from the records'.
  std::set<std::string> limits;
  /// The texts that are stored as no value.
  std::set<std::string> markers;
  /// Those that it is worked out from.
  std::set<CellId> cells;

  bool lacking() const { return places.empty() && !keywords && obstacle.empty(); }
};

/// Finds rules' fields on one table, as one caller sees it.
class RuleFields {
 public:
  /// What a name means first, if it is both a field of the record and a column.
  enum class Dialect : std::uint8_t { kVendor, kTarn, kOcsf };

  RuleFields(SourcePtr source, const iceberg::TableMetadata& table, policy::Sight sight);

  /// The same one for equal meanings. `served` may be null.
  const RuleField& Find(const std::string& name, Dialect dialect, const Served* served);

  TableColumns& columns() { return columns_; }
  const std::vector<std::string>& mistakes() const { return graph_.mistakes(); }

  void Begin(const StoredRow& row) { reader_.Begin(row); }
  /// Adds its texts in the present row, and says whether it exists.
  bool Read(const RuleField& field, RecordReader::Texts& texts);
  void ReadEverythingAndMore(RecordReader::Texts& texts) { reader_.AddEverythingAndMore(texts); }
  /// An expression of Tarn's SQL that is the field's one text in the present row, or nothing.
  std::string SqlOf(const RuleField& field, std::string_view text);

 private:
  const Meaning* MeaningOf(const std::string& name, const FieldMeanings& meanings) const;
  void AddMeaning(const ingest::ValueSpec& meaning, const FieldMeanings& beside, RuleField& field);
  void AddName(const std::string& name, Dialect dialect, bool closed, RuleField& field);
  void AddSourceField(const std::string& name, RuleField& field);
  bool AddColumn(const std::string& path, RuleField& field);
  void AddKeywords(RuleField& field);
  void CheckSpelling(const std::string& name, bool may_be_column, RuleField& field) const;
  void CheckOrigin(const Origin& origin, RuleField& field) const;
  void CheckColumn(const std::string& path, RuleField& field) const;
  void CheckValue(const ValueNode& value, RuleField& field) const;
  const ingest::FieldRule* ProtectionOf(const std::string& field) const;
  std::string SqlOf(const RuleField::Place& place, std::string_view text);

  SourcePtr source_;
  TableColumns columns_;
  FieldGraph graph_;
  RecordReader reader_;
  /// The fields that columns are made from.
  std::vector<std::string> read_;
  /// The fields that dropped columns were made from.
  std::set<std::string> dropped_;
  std::map<std::string, RuleField> found_;
};

}  // namespace tarn::detect
