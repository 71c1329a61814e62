#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <string>

#include "catalog/sqlite.h"
#include "catalog/sqlite_format.h"

namespace tarn::catalog {

/// The one connection that the parts of an embedded catalog share, at the newest format.
class SqliteFile {
 public:
  explicit SqliteFile(const std::filesystem::path& file) : db(file), name_(file) {
    Migrate(db, CatalogMigrations(), name_);
  }

  /// Commits what `work` did if it returns true, and returns that.
  bool Change(const std::function<bool()>& work) {
    bool changed = false;
    db.Transact([&] {
      // A newer release may have migrated the file since we opened it.
      CheckFormat(db, std::ssize(CatalogMigrations()), name_);
      changed = work();
      return changed;
    });
    return changed;
  }

  std::mutex mutex;  ///< Held for every use of `db`, Change() included.
  sqlite::Connection db;

 private:
  std::string name_;
};

}  // namespace tarn::catalog
