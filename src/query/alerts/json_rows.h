#pragma once

#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "iceberg/change_files.h"
#include "query/commands/context.h"
#include "query/errand.h"
#include "storage/sorted_records.h"

// Rows as JSON objects, which leave out what is NULL.
namespace tarn::query {

/// One line. Bytes that are not UTF-8 are replaced.
std::string JsonText(const nlohmann::json& value);

/// RunErrand(), for work that needs no more than a statement's context.
void RunInStatement(Service& service, const Errand& errand,
                    const std::function<void(StatementContext&)>& work);

/// Under the caller's grants. Times are ISO 8601 text.
nlohmann::json QueryJson(StatementContext& context, const std::string& sql);

struct JsonScan {
  std::vector<iceberg::ScanTask> files;
  std::string columns = "*";
  std::string condition = "true";
};

/// Gives each row with its file's place in the scan and its own in the file. Times are microseconds. It asks
/// no guard, and has a connection of its own, so it may run during a query.
void ScanJson(Service& service, const catalog::Warehouse& warehouse, const iceberg::TableMetadata& table,
              const JsonScan& scan,
              const std::function<void(nlohmann::json& row, std::size_t file, std::int64_t position)>& visit);

/// Each of `rows` is a sort key and then a row's text, with times as microseconds.
void WriteJson(storage::ObjectStore& store, const iceberg::TableMetadata& table, storage::SortedRecords& rows,
               iceberg::ChangeFiles& change);

}  // namespace tarn::query
