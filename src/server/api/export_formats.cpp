#include "server/api/export_formats.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "query/result_csv.h"
#include "query/result_json.h"

namespace tarn::server {
namespace {

using query::ResultHeader;
using query::Value;

Error NotOneResult() { return {ErrorCode::kUsage, "a file holds the result of exactly one query"}; }

class LineWriter final : public query::ResultSink {
 public:
  LineWriter(std::string (*header)(const ResultHeader&), std::string (*line)(const Value&),
             const net::Sink& out)
      : header_(header), line_(line), out_(out) {}

  void Begin(const ResultHeader& header) override {
    if (std::exchange(begun_, true)) throw NotOneResult();
    lines_ = header_(header);
  }
  void Row(const Value& row) override {
    lines_ += line_(row);
    if (lines_.size() >= kMiB) End();
  }
  void End() override { out_(std::exchange(lines_, {})); }

  bool begun() const { return begun_; }

 private:
  std::string (*header_)(const ResultHeader&);
  std::string (*line_)(const Value&);
  const net::Sink& out_;
  std::string lines_;
  bool begun_ = false;
};

/// Excel takes CSV for UTF-8 only after a byte-order mark.
std::string SheetHeader(const ResultHeader& header) {
  return "\xEF\xBB\xBF" + CsvHeader(header, query::GuardInnerCells);
}
std::string SheetLine(const Value& row) { return CsvLine(row, query::GuardInnerCells); }
std::string NoHeader(const ResultHeader& /*header*/) { return ""; }
std::string JsonLine(const Value& row) { return ToJson(row) + '\n'; }

template <auto Header, auto Line>
query::Stats WriteLines(query::Session& session, std::string_view sql, const net::Sink& out,
                        const CancelToken* cancel) {
  LineWriter writer(Header, Line, out);
  query::Stats stats = session.Export(sql, writer, cancel);
  if (!writer.begun()) throw NotOneResult();
  return stats;
}

query::Stats WriteParquet(query::Session& session, std::string_view sql, const net::Sink& out,
                          const CancelToken* cancel) {
  return session.ExportParquet(sql, out, cancel);
}

constexpr auto kFormats = std::to_array<ExportFormat>({
    {"parquet", "application/vnd.apache.parquet", WriteParquet},
    {"csv", "text/csv; charset=utf-8", WriteLines<SheetHeader, SheetLine>},
    {"jsonl", "application/x-ndjson", WriteLines<NoHeader, JsonLine>},
});

}  // namespace

ExportFormat FindExportFormat(const std::string& name) {
  const auto* format = std::ranges::find(kFormats, name, &ExportFormat::name);
  if (format == kFormats.end()) throw Error(ErrorCode::kUsage, "`format` is parquet, csv or jsonl");
  return *format;
}

}  // namespace tarn::server
