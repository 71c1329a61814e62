#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <string>
#include <vector>

#include "iceberg/schema.h"
#include "ingest/crawl/json_tree.h"
#include "ingest/crawl/request.h"

// A shape is the narrowest type that holds all the values seen so far. Fields match in any letter case.
namespace tarn::ingest {

/// The shape of NULL alone. No file's column is given this type.
inline constexpr iceberg::TypeId kNoShape = iceberg::TypeId::kFixed;
inline constexpr std::size_t kMostColumns = 4096;

/// Adds a JSON record to the shape of a table's rows. False if two of its keys differ only in letter case.
/// Throws kLimitExceeded for too many columns.
bool ObserveRecord(iceberg::Type& rows, const JsonNode& record);

/// Of a Parquet file's rows. Throws kInvalidInput.
iceberg::Type ParquetShape(const std::shared_ptr<arrow::io::RandomAccessFile>& file);

/// Makes `shape` hold `other` too. `clashes`, if given, gets the paths of what that turns into text.
void Widen(iceberg::Type& shape, const iceberg::Type& other, std::vector<std::string>* clashes = nullptr,
           const std::string& path = "");

/// Makes a type of a shape: what is not known, or has no fields, is text.
void Complete(iceberg::Type& shape);

struct Differences {
  std::vector<std::string> added;
  /// The table's type does not hold the files' values.
  std::vector<TypeChange> changes;
  /// It does, though it is not theirs.
  std::vector<TypeChange> narrower;
};

/// Adds to a table's rows the fields that only `found` has and, with `accept`, makes the changes too.
/// The values of `text` files can be read as more types than a shape tells apart.
Differences Reconcile(iceberg::Type& declared, const iceberg::Type& found, bool text, bool accept);

}  // namespace tarn::ingest
