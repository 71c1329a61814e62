// A script, which is split, respelt, parsed and translated, but not run.
#include "fuzz/fuzz.h"
#include "query/commands/cursor.h"
#include "query/parse.h"
#include "query/script.h"

namespace tarn::query {
namespace {

void Try(std::string_view input) {
  IsComplete(input);
  for (const StatementText& statement : SplitScript(input)) {
    if (Cursor cursor(statement.sql); cursor.Take("create") || cursor.Take("alter") || cursor.Take("grant")) {
      while (cursor.AtName()) cursor.Path();
      cursor.SqlUntil({"as", "to"});
    } else {
      ParseStatement(statement.sql);
    }
  }
}

}  // namespace
}  // namespace tarn::query

void tarn::fuzz::Try(std::string_view input) { query::Try(input); }
