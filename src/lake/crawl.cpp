#include "ingest/crawl/crawler.h"
#include "lake/state.h"
#include "query/commands/clauses.h"
#include "query/commands/context.h"

namespace tarn {

ingest::CrawlReport Lake::Crawl(const ingest::CrawlRequest& request) {
  const catalog::TableName name = lake::ParseTableName(request.table);
  query::RefuseSystem(name.database);
  const catalog::Warehouse* warehouse = state_->Find();
  // A crawl that finds nothing creates no lake.
  const auto own_store = warehouse == nullptr ? storage::OpenObjectStore({.s3 = state_->config.s3}) : nullptr;
  return ingest::Crawl(request,
                       {.name = name,
                        .location = query::NormalLocation(request.location),
                        .store = warehouse == nullptr ? *own_store : warehouse->store(),
                        .warehouse = warehouse,
                        .create_lake = [&]() -> const catalog::Warehouse& { return state_->FindOrCreate(); },
                        .limits = limits()});
}

}  // namespace tarn
