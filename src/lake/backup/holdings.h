#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "base/cancel.h"
#include "catalog/warehouse.h"

namespace tarn::lake::backup {

/// A file that belongs in a backup.
struct Holding {
  /// As ObjectStore::Resolve() gives it.
  std::string location;
  /// Differs whenever its content may. Empty for a file that never changes.
  std::string version;
  /// False if the lake may remove it at any time, and be whole without it.
  bool needed = true;
  int permissions = 0;
  storage::WriteOptions options;
};

using TakeHoldings = std::function<void(const std::vector<Holding>&)>;

/// The folders that hold nothing but the lake's tables and raw zone.
std::vector<std::string> OwnFolders(const catalog::Warehouse& warehouse);

/// Gives all files of the managed tables, those that no lease protects first.
void ListTableFiles(const catalog::Warehouse& warehouse, const CancelToken* cancel, const TakeHoldings& take);

/// Leaves out the files that were written after `began`, unless the warehouse's catalog has their commit.
std::vector<Holding> ListRawFiles(const catalog::Warehouse& warehouse, Micros began);

/// What users keep in the lake's folder: settings, rules, sources and lookups.
std::vector<Holding> ListUsersFiles(const catalog::Warehouse& warehouse, const std::filesystem::path& folder,
                                    std::vector<std::string> left_out);

}  // namespace tarn::lake::backup
