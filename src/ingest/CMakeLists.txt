# The built-in definitions become string literals.
tarn_embed(built_in_sources.inc sources STEM)

tarn_library(ingest
  PUBLIC tarn_catalog tarn_index simdjson::simdjson dep::isal dep::zstd
  PRIVATE tarn_engine yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json dep::xxhash dep::re2 dep::maxminddb)
target_include_directories(tarn_ingest PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The per-row loops gain from unswitching and vectorising.
target_compile_options(tarn_ingest PRIVATE $<$<CONFIG:Release>:-O3>)
