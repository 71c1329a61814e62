#include "cli/formats.h"

#include "cli/table_printer.h"
#include "cli/terminal.h"
#include "query/result_csv.h"
#include "query/result_json.h"

namespace tarn::cli {
namespace {

using query::ResultHeader;
using query::Value;

class CsvPrinter final : public Printer {
 public:
  explicit CsvPrinter(Output& out) : out_(out) {
    if (TerminalWidth(out.descriptor())) respell_ = [](std::string_view text) { return Printable(text); };
  }

  void Begin(const ResultHeader& header) override { out_.Write(CsvHeader(header, respell_)); }
  void Row(const Value& row) override { out_.Write(CsvLine(row, respell_)); }
  void End() override { out_.Flush(); }

 private:
  Output& out_;
  query::Respell respell_ = nullptr;
};

class JsonPrinter final : public Printer {
 public:
  JsonPrinter(Output& out, bool as_array) : out_(out), as_array_(as_array) {}

  void Begin(const ResultHeader& /*header*/) override { empty_ = true; }

  void Row(const Value& row) override {
    if (as_array_) out_.Write(empty_ ? "[\n" : ",\n");
    out_.Write(ToJson(row));
    if (!as_array_) out_.Write("\n");
    empty_ = false;
  }

  void End() override {
    if (as_array_) out_.Write(empty_ ? "[]\n" : "\n]\n");
    out_.Flush();
  }

 private:
  Output& out_;
  bool as_array_;
  bool empty_ = true;
};

}  // namespace

std::unique_ptr<query::ResultSink> MakePrinter(Format format, Output& out) {
  switch (format) {
    case Format::kTable:
      return std::make_unique<TablePrinter>(out, [&out] { return TerminalWidth(out.descriptor()); });
    case Format::kCsv:
      return std::make_unique<CsvPrinter>(out);
    case Format::kJson:
    case Format::kJsonLines:
      return std::make_unique<JsonPrinter>(out, format == Format::kJson);
    case Format::kParquet:
      break;
  }
  throw Error(ErrorCode::kUsage, "only the result of a query can be written as Parquet",
              Hint{"use `tarn sql --output FILE.parquet \"SELECT ...\"`"});
}

query::ColumnData TextRow(const std::vector<std::string>& cells) {
  query::ColumnData row{.slots = {{.null = false}}};
  for (const std::string& cell : cells)
    row.children.push_back({.slots = {{.null = false, .length = cell.size()}}, .text = cell});
  return row;
}

void PrintRows(Format format, Output& out, const std::vector<query::Column>& columns,
               const std::vector<std::vector<std::string>>& rows) {
  const auto printer = MakePrinter(format, out);
  ResultHeader header;
  header.row.children = columns;
  printer->Begin(header);
  for (const std::vector<std::string>& cells : rows) printer->Row({header.row, TextRow(cells), 0});
  printer->End();
}

}  // namespace tarn::cli
