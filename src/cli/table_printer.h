#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/output.h"
#include "cli/printer.h"

namespace tarn::cli {

/// Prints results for people: as a grid where one fits, or else one field a line. It chooses from the first
/// rows, and streams the rest. No value is ever cut short.
class TablePrinter final : public Printer {
 public:
  /// `terminal_width` is asked for each result, and is empty if `out` is not a terminal.
  TablePrinter(Output& out, std::function<std::optional<std::size_t>()> terminal_width)
      : out_(out), terminal_width_(std::move(terminal_width)) {}

  void Begin(const query::ResultHeader& header) override;
  void Row(const query::Value& row) override;
  void End() override;

 private:
  enum class Layout : std::uint8_t { kUndecided, kGrid, kRecords };
  using Cells = std::vector<std::string>;
  /// Dotted names and their values.
  using Record = std::vector<std::pair<std::string, std::string>>;

  void ChooseLayout();
  bool FitGrid(std::size_t available);
  void PrintCells(const Cells& cells);
  void PrintRecord(const Record& record);

  Output& out_;
  std::function<std::optional<std::size_t>()> terminal_width_;

  struct Result {
    const query::ResultHeader* header = nullptr;
    std::optional<std::size_t> terminal_width;
    Layout layout = Layout::kUndecided;
    std::vector<Cells> sampled_cells;
    std::vector<Record> sampled_records;
    std::size_t sampled_bytes = 0;
    std::vector<std::size_t> widths;
    std::size_t name_width = 0;
    std::int64_t rows = 0;
    std::int64_t records_printed = 0;
  } result_;
};

}  // namespace tarn::cli
