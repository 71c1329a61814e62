#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "query/commands/clauses.h"
#include "query/define/create_table.h"
#include "query/define/properties.h"

namespace tarn::query {
namespace {

using Options = std::map<std::string, std::vector<std::string>>;

Error Invalid(const std::string& message) { return {ErrorCode::kInvalidSql, message}; }

std::string Single(const std::string& key, const std::vector<std::string>& values) {
  if (values.size() != 1) throw Invalid(fmt::format("{} takes one value", key));
  return values[0];
}

PartitionTerm ParseTerm(const std::string& text) { return ParsePartitionTerms({text})[0]; }

class ClauseReader {
 public:
  TableClauses Read(Cursor& sql, std::vector<iceberg::Field>* columns) {
    while (!sql.AtEnd() && !sql.Peek("as")) {
      if (sql.Take("comment")) {
        Set(kCommentProperty, sql.String());
      } else if (sql.Take("partitioned by")) {
        Once("the partitioning");
        clauses_.partitioning = ReadPartitionTerms(sql, columns);
      } else if (sql.Take("clustered by")) {
        ReadClusteredBy(sql);
      } else if (sql.Take("location")) {
        SetLocation(sql.String());
      } else if (sql.Take("tblproperties")) {
        for (const auto& [key, value] : ReadProperties(sql)) Set(key, value);
      } else if (sql.Take("using") || sql.Take("stored as")) {
        const std::string format = sql.Name();
        StoredProperties({{"format", EqualsIgnoreCase(format, "iceberg") ? "parquet" : format}});
      } else if (sql.Take("with")) {
        Apply(ReadOptions(sql));
      } else if (sql.Peek("row format")) {
        throw Error(ErrorCode::kUnsupported, "ROW FORMAT describes files that are read where they lie",
                    Hint{"write CREATE EXTERNAL TABLE"});
      } else {
        sql.Fail("PARTITIONED BY, LOCATION, TBLPROPERTIES, COMMENT, WITH (...) or AS");
      }
    }
    AddBuckets();
    clauses_.properties = StoredProperties(written_);
    return std::move(clauses_);
  }

 private:
  void Once(const std::string& what) {
    if (!given_.insert(what).second) throw Invalid(what + " is given twice");
  }

  void Set(const std::string& key, const std::string& value) {
    Once("the property " + key);
    written_[key] = value;
  }

  void SetLocation(const std::string& location) {
    Once("the location");
    clauses_.location = NormalLocation(location);
  }

  void ReadClusteredBy(Cursor& sql) {
    bucketed_by_ = ReadNames(sql);
    sql.Expect("into");
    bucket_count_ = std::to_string(sql.Integer());
    sql.Expect("buckets");
  }

  void Apply(const Options& options) {
    for (const auto& [key, values] : options) {
      if (key == "location" || key == "external_location") {
        SetLocation(Single(key, values));
      } else if (key == "partitioning") {
        Once("the partitioning");
        clauses_.partitioning = ParsePartitionTerms(values);
      } else if (key == "partitioned_by") {
        Once("the partitioning");
        // Hive's are bare names, whatever they hold.
        for (const std::string& text : values)
          clauses_.partitioning.push_back(text.ends_with(')') ? ParseTerm(text) : PartitionTerm{{text}});
      } else if (key == "bucketed_by") {
        bucketed_by_ = values;
      } else if (key == "bucket_count") {
        bucket_count_ = Single(key, values);
      } else {
        ApplyProperty(key, Single(key, values));
      }
    }
  }

  void ApplyProperty(const std::string& key, const std::string& value) {
    if (key == "is_external") {
      if (EqualsIgnoreCase(value, "true") || EqualsIgnoreCase(value, "false")) return;
      throw Invalid("is_external is true or false");
    }
    // Athena's default for CTAS, which gives an Iceberg table here as well.
    if (key == "table_type" && EqualsIgnoreCase(value, "hive")) return;
    if (key.find('.') == std::string::npos && !IsKnownProperty(key)) {
      throw Error(ErrorCode::kInvalidSql, fmt::format("WITH has no option {:?}", key),
                  Hint{"it takes location, partitioning, format, write_compression and Athena's other table "
                       "properties; properties of your own go in TBLPROPERTIES"});
    }
    Set(key, value);
  }

  void AddBuckets() {
    if (bucketed_by_.empty() && bucket_count_.empty()) return;
    if (bucketed_by_.empty() || bucket_count_.empty())
      throw Invalid("bucketed_by and bucket_count go together");
    if (bucketed_by_.size() > 1) {
      throw Error(ErrorCode::kUnsupported, "an Iceberg bucket is of one column",
                  Hint{"give each its own: partitioning = ARRAY['bucket(4, a)', 'bucket(4, b)']"});
    }
    PartitionTerm term = ParseTerm(fmt::format("bucket(c, {})", bucket_count_));
    term.column = bucketed_by_;
    clauses_.partitioning.push_back(std::move(term));
  }

  TableClauses clauses_;
  iceberg::Properties written_;
  std::set<std::string> given_;
  std::vector<std::string> bucketed_by_;
  std::string bucket_count_;
};

}  // namespace

std::vector<std::string> ReadNames(Cursor& sql) {
  std::vector<std::string> names;
  sql.Expect("(");
  do names.push_back(sql.Name());
  while (sql.Take(","));
  sql.Expect(")");
  return names;
}

TableClauses ReadTableClauses(Cursor& sql, std::vector<iceberg::Field>* columns) {
  return ClauseReader().Read(sql, columns);
}

}  // namespace tarn::query
