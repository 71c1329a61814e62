#pragma once

#include <string>

#include "net/http.h"
#include "query/session.h"

namespace tarn::server {

struct ExportFormat {
  const char* name;
  const char* content_type;
  /// Runs a script that has exactly one result, and gives `out` the file's bytes.
  query::Stats (*write)(query::Session& session, std::string_view sql, const net::Sink& out,
                        const CancelToken* cancel);
};

/// Throws kUsage.
ExportFormat FindExportFormat(const std::string& name);

}  // namespace tarn::server
