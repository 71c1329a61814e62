// A script, which is split, respelt, parsed and translated, but not run.
#include "fuzz/fuzz.h"
#include "query/parse.h"
#include "query/script.h"

namespace tarn::query {
namespace {

void Try(std::string_view input) {
  IsComplete(input);
  for (const StatementText& statement : SplitScript(input)) ParseStatement(statement.sql);
}

}  // namespace
}  // namespace tarn::query

void tarn::fuzz::Try(std::string_view input) { query::Try(input); }
