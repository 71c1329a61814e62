tarn_library(iceberg PUBLIC tarn_storage dep::parquet dep::arrow
  PRIVATE nlohmann_json::nlohmann_json dep::deflate dep::zstd dep::xxhash)
