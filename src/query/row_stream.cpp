#include "query/row_stream.h"

namespace tarn::query {

RowStream::RowStream(ResultSink& sink, std::vector<Column> columns) : sink_(sink) {
  row_.slots = {{.null = false}};
  row_.children.resize(columns.size());
  header_.row.children = std::move(columns);
  sink_.Begin(header_);
}

void RowStream::Write(const std::vector<std::optional<std::string>>& cells) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    ColumnData& column = row_.children.at(i);
    column.text = cells[i].value_or("");
    column.slots = {{.null = !cells[i], .length = column.text.size()}};
  }
  sink_.Row({header_.row, row_, 0});
}

}  // namespace tarn::query
