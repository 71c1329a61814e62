#include <CLI/CLI.hpp>
#include <chrono>

#include "cli/backend.h"
#include "cli/command_list.h"
#include "cli/ingest_report.h"

namespace tarn::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  tarn ingest aws_cloudtrail ./cloudtrail/
  tarn ingest auto ./mixed-logs/
  tarn ingest aws_elb s3://bucket/AWSLogs/ 'old/*.log.gz'
  cat flows.txt | tarn ingest aws_vpcflow - --fields 'start srcaddr dstaddr bytes'

Files may be plain, gzip or zstd. Running it again stores only what is new.)";

struct Arguments {
  ingest::Request request;
  std::optional<std::size_t> threads;
};

ExitStatus RunIngest(const CommonArguments& common, const Arguments& arguments, Output& out) {
  const auto start = std::chrono::steady_clock::now();
  const auto lake = Connect(common, {.ingest_threads = arguments.threads});
  const ingest::Summary summary =
      WithProgress(arguments.request, [&](const ingest::Request& request) { return lake->Ingest(request); });
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return ReportIngest(common, summary, elapsed.count(), out);
}

}  // namespace

void AddIngestCommand(CommandList& commands) {
  const auto arguments = std::make_shared<Arguments>();
  ingest::Request& request = arguments->request;
  CLI::App* ingest = commands.Add(
      "ingest", "Load log files into a source's table",
      [arguments](const CommonArguments& common, Output& out) { return RunIngest(common, *arguments, out); });
  ingest->footer(kFooter);
  ingest->add_option("SOURCE", request.source, "One of `tarn sources`, or auto to recognise each file's")
      ->required()
      ->type_name("");
  ingest->add_option("PATH", request.paths, "Files, folders, globs, s3:// locations, or -")
      ->required()
      ->type_name("");
  ingest->add_option("--fields", request.fields, "The field order of files that have no header")
      ->type_name("NAMES");
  ingest->add_flag("--dedupe", request.dedupe, "Leave out events that the table has already");
  ingest->add_flag("--archive", request.archive, "Keep a copy of each file in the raw zone");
  ingest->add_option("--threads", arguments->threads, "How many to use; by default one a core")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
}

}  // namespace tarn::cli
