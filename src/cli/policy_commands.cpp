#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "cli/backend.h"
#include "cli/command_list.h"
#include "cli/reporting.h"
#include "cli/terminal.h"

namespace tarn::cli {
namespace {

constexpr const char* kPolicyFooter = R"(Examples:
  tarn policy export > policy.sql
  tarn policy diff policy.sql
  tarn policy apply policy.sql

The file is SQL: users, roles, identity policies, tags, data filters, grants,
data locations and workgroups. Applying it also removes what it does not have,
and happens all at once or not at all.)";

constexpr const char* kAuditFooter = R"(Examples:
  tarn audit head > head.txt
  tarn verify --audit-head $(cat head.txt)
  tarn sql "SELECT ts, principal, reason FROM system.audit WHERE outcome = 'denied'"

Keep the head where those who can write to the lake cannot.)";

struct PolicyArguments {
  std::string file;
  bool exit_code = false;
};

/// Prints changes as a diff does, unless there is a printer for another format.
class Changes final : public query::ResultSink {
 public:
  Changes(const CommonArguments& common, Output& out)
      : out_(out),
        as_diff_(ForPeople(common)),
        printer_(MakePrinter(common.format.value_or(Format::kTable), out)) {}

  void Begin(const query::ResultHeader& header) override {
    if (!as_diff_) printer_->Begin(header);
  }
  void Row(const query::Value& row) override {
    any = true;
    if (!as_diff_) return printer_->Row(row);
    out_.Write(fmt::format("{} {};\n", row[0].text() == "add" ? '+' : '-', Printable(row[1].text())));
  }
  void End() override { as_diff_ ? out_.Flush() : printer_->End(); }
  void Notify(const query::Notice& notice) override { printer_->Notify(notice); }

  bool any = false;

 private:
  Output& out_;
  bool as_diff_;
  std::unique_ptr<query::ResultSink> printer_;
};

ExitStatus RunPolicy(const CommonArguments& common, const std::string& verb, const PolicyArguments& arguments,
                     Output& out) {
  const auto lake = Connect(common);
  const auto session = lake->NewSession("");
  if (verb == "export") {
    WriteText(session->ExportPolicy(), out);
    return ExitStatus::kDone;
  }
  Changes changes(common, out);
  session->ApplyPolicy(ReadScript(arguments.file, query::kPolicyFileFactor * lake->LongestSql()),
                       verb == "diff", changes);
  return arguments.exit_code && changes.any ? ExitStatus::kFailed : ExitStatus::kDone;
}

ExitStatus RunAuditHead(const CommonArguments& common, Output& out) {
  const std::string head = Connect(common)->AuditHead();
  if (ForPeople(common)) {
    out.Write(Printable(head) + "\n");
  } else {
    PrintRows(*common.format, out, {{.name = "head"}}, {{head}});
  }
  return ExitStatus::kDone;
}

}  // namespace

void AddPolicyCommands(CommandList& commands) {
  const auto arguments = std::make_shared<PolicyArguments>();
  const auto verb = std::make_shared<std::string>();
  CLI::App* policy = commands.Add(
      "policy", "Export, compare or apply the whole access policy as a file",
      [=](const CommonArguments& common, Output& out) { return RunPolicy(common, *verb, *arguments, out); });
  policy->footer(kPolicyFooter)->callback([policy, verb] {
    *verb = policy->get_subcommands().at(0)->get_name();
  });
  AddVerb(policy, "export", "Print it");
  CLI::App* diff = AddVerb(policy, "diff", "Show what applying a file would change");
  diff->add_flag("--exit-code", arguments->exit_code, "End with status 1 if there is a difference");
  for (CLI::App* command : {diff, AddVerb(policy, "apply", "Make it what a file says")})
    command->add_option("FILE", arguments->file, "A policy file, or - for standard input")
        ->required()
        ->type_name("");

  AddVerb(commands.Add("audit", "Print the head of the audit log's hash chain", RunAuditHead)
              ->footer(kAuditFooter),
          "head", "Print its newest link, for `tarn verify --audit-head`");
}

}  // namespace tarn::cli
