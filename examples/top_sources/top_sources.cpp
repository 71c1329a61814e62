// Stores VPC flow logs in a lake, and prints the addresses that sent the most.
#include <iostream>

#include "lake/lake.h"
#include "query/row_visitor.h"

// NOLINTNEXTLINE(bugprone-exception-escape): only the printing of an error could throw.
int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: top_sources LAKE LOGS\n";
    return 2;
  }
  try {
    tarn::Lake lake(argv[1]);
    const tarn::ingest::Summary summary = lake.Ingest({.source = "aws_vpcflow", .paths = {argv[2]}});
    std::cout << summary.stored << " flows stored\n";

    tarn::query::RowVisitor print(
        [](const tarn::query::Value& row) { std::cout << row[0].text() << ' ' << row[1].text() << '\n'; });
    lake.NewSession().Run(
        "SELECT src_endpoint.ip, sum(traffic.bytes) FROM aws_vpcflow GROUP BY 1 ORDER BY 2 DESC LIMIT 5",
        print);
  } catch (const tarn::Error& error) {
    std::cerr << tarn::ErrorCodeName(error.code()) << ": " << error.what() << '\n';
    return 1;
  }
}
