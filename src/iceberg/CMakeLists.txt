tarn_library(iceberg PUBLIC tarn_storage dep::parquet dep::arrow
  PRIVATE nlohmann_json::nlohmann_json dep::deflate dep::zstd dep::xxhash)
# Their per-value loops gain from unswitching and vectorising.
set_source_files_properties(column_chunk.cpp small_numbers.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
