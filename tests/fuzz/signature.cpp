// Lines: the Authorization header's fields, the path, the query, and headers. After an empty one, the body.
// KEY stands for a real access key's id, and DAY and NOW for the time.
#include "server/identity/signature.h"

#include <fmt/chrono.h>

#include "catalog/sql/connection.h"
#include "fuzz/fuzz.h"
#include "query/row_visitor.h"
#include "support/temp_dir.h"

namespace tarn::fuzz {
namespace {

struct Site {
  Site() {
    query::RowVisitor ignored([](const query::Value&) {});
    lake.NewSession().Run("CREATE USER raj", ignored);
    key = lake::IssueCredential(lake, {.principal = "raj", .kind = lake::CredentialKind::kAccessKey}).id;
  }

  testing::TempDir folder;
  Lake lake{folder.path() / "lake"};
  std::string key;
};

}  // namespace

void Try(std::string_view input) {
  static const Site kSite;
  const std::string now = fmt::format(
      "{:%Y%m%dT%H%M%SZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  std::string text(input);
  catalog::sql::ReplaceAll(text, "KEY", kSite.key);
  catalog::sql::ReplaceAll(text, "DAY", now.substr(0, 8));
  catalog::sql::ReplaceAll(text, "NOW", now);
  input = text;

  const std::string_view fields = TakeUntil(input, '\n');
  const auto request = std::make_shared<net::Request>();
  request->method = "POST";
  request->path = TakeUntil(input, '\n');
  request->query = TakeUntil(input, '\n');
  for (std::string_view line; !(line = TakeUntil(input, '\n')).empty();) {
    const std::string_view name = TakeUntil(line, ':');
    request->headers.emplace(name, line);
  }
  request->read_body = [&](const net::Sink& sink) { sink(input); };
  try {
    server::Call call(request, {}, kMiB);
    Require(!server::CheckSignature(kSite.lake, call, fields), "a request passed without the secret");
  } catch (const server::HttpError& refusal) {
    Require(refusal.failure().status < 500, "a bad request is taken for the server's failure");
  }
}

}  // namespace tarn::fuzz
