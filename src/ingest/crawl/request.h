#pragma once

namespace tarn::ingest {

struct CrawlRequest {};
struct CrawlReport {};

}  // namespace tarn::ingest
