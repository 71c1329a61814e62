#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "base/duration.h"
#include "cli/backend.h"
#include "cli/command_list.h"
#include "cli/terminal.h"
#include "lake/state.h"
#include "server/console/pages.h"

namespace tarn::cli {
namespace {

using lake::Credential;
using lake::CredentialKind;

constexpr const char* kFooter = R"(Examples:
  tarn token create raj --expires 30d --note laptop
  tarn token create etl --access-key
  tarn token link raj
  tarn token list
  tarn token revoke 3f2a9c0e51b7d648

A token or a secret key is shown once. Access keys are for clients that sign as
for AWS, such as Athena's, and for OAuth2 at the Iceberg catalog. A link signs
one browser in to the console.)";

struct Arguments {
  CLI::App* command = nullptr;
  lake::CredentialRequest request;
  std::string expires = "90d";
  std::string link_expires = "15min";
  bool access_key = false;
  std::string id;
};

std::vector<std::string> RowOf(const Credential& credential) {
  return {credential.id,
          std::string(NameOf(credential.kind)),
          credential.principal,
          credential.revoked            ? "revoked"
          : credential.expires <= Now() ? "expired"
                                        : "valid",
          FormatTime(credential.created),
          FormatTime(credential.expires),
          credential.note};
}

std::vector<query::Column> Columns() {
  return {{"id"}, {"kind"}, {"principal"}, {"state"}, {"created"}, {"expires"}, {"note"}};
}

std::string ConsoleUrl(const CommonArguments& common) {
  if (common.server) return common.server->substr(0, common.server->find_last_not_of('/') + 1);
  const Lake lake = OpenLake(common);
  return UrlOf(lake.state().config.server, lake.state().config.server.listen);
}

void Create(const CommonArguments& common, const Arguments& arguments, Output& out) {
  const bool link = arguments.command->got_subcommand("link");
  const auto lifetime = ParseDuration(link ? arguments.link_expires : arguments.expires);
  if (!lifetime)
    throw Error(ErrorCode::kUsage, "--expires takes a time such as 12h or 90d, and at most 3 years");
  lake::CredentialRequest request = arguments.request;
  request.lifetime = *lifetime;
  if (arguments.access_key) request.kind = CredentialKind::kAccessKey;
  // A variable that is not set must not make an administrator.
  if (link && request.principal.empty() && arguments.command->get_subcommand("link")->count("PRINCIPAL") > 0)
    throw Error(ErrorCode::kUsage, "the principal's name is empty");
  if (link) request.kind = CredentialKind::kLink;
  Credential issued = Connect(common)->IssueCredential(request);
  if (link) issued.secret = server::LinkUrl(ConsoleUrl(common), issued.secret);
  if (common.format.value_or(Format::kTable) != Format::kTable) {
    std::vector<query::Column> columns = Columns();
    std::vector<std::string> row = RowOf(issued);
    columns.push_back({"secret"});
    row.push_back(issued.secret);
    // One object, not an array of one.
    return PrintRows(common.format == Format::kJson ? Format::kJsonLines : *common.format, out, columns,
                     {row});
  }
  out.Write(arguments.access_key ? fmt::format("AWS_ACCESS_KEY_ID={}\nAWS_SECRET_ACCESS_KEY={}\n",
                                               Printable(issued.id), Printable(issued.secret))
                                 : Printable(issued.secret) + '\n');
  PrintMessage("created",
               Printable(fmt::format("{} for {}, valid until {}; it is shown only this once", issued.id,
                                     issued.principal.empty() ? "the first administrator" : issued.principal,
                                     FormatTime(issued.expires))));
}

ExitStatus Run(const CommonArguments& common, const Arguments& arguments, Output& out) {
  if (arguments.command->got_subcommand("create") || arguments.command->got_subcommand("link")) {
    Create(common, arguments, out);
  } else if (arguments.command->got_subcommand("revoke")) {
    const Credential revoked = Connect(common)->RevokeCredential(arguments.id);
    PrintMessage("revoked", Printable(revoked.id + " of " + revoked.principal));
  } else {
    std::vector<std::vector<std::string>> rows;
    std::ranges::transform(Connect(common)->ListCredentials(), std::back_inserter(rows), RowOf);
    PrintRows(common.format.value_or(Format::kTable), out, Columns(), rows);
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddTokenCommands(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* token = arguments->command = commands.Add(
      "token", "Create, list or revoke the credentials of a server's callers",
      [arguments](const CommonArguments& common, Output& out) { return Run(common, *arguments, out); });
  CLI::App* create = AddVerb(token->footer(kFooter), "create", "Print a new bearer token, or an access key");
  create->add_option("PRINCIPAL", arguments->request.principal, "A user or a role")
      ->required()
      ->type_name("");
  create->add_option("--expires", arguments->expires, "How long it is valid (90d)")->type_name("TIME");
  create->add_option("--note", arguments->request.note, "What it is for")->type_name("TEXT");
  create->add_flag("--access-key", arguments->access_key,
                   "Make an access key's id and secret in place of a token");
  CLI::App* link = AddVerb(token, "link", "Print a link that signs in to the console, once");
  link->add_option("PRINCIPAL", arguments->request.principal,
                   "Without one, the link makes a lake's first administrator")
      ->type_name("");
  link->add_option("--expires", arguments->link_expires, "How long it is valid (15min)")->type_name("TIME");
  AddVerb(token, "list", "List them, without their secrets");
  AddVerb(token, "revoke", "End one, from the next request on")
      ->add_option("ID", arguments->id, "As `tarn token list` shows it, or the whole token")
      ->required()
      ->type_name("");
}

}  // namespace tarn::cli
