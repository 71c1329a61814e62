tarn_library(index PUBLIC tarn_iceberg PRIVATE dep::xxhash dep::zstd nlohmann_json::nlohmann_json)
