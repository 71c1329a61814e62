# The built-in definitions become string literals.
file(GLOB definitions CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/sources/*.yml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${definitions})
set(embedded "")
foreach(definition ${definitions})
  cmake_path(GET definition STEM name)
  file(READ ${definition} text)
  string(APPEND embedded "{\"${name}\", R\"tarn_yaml(${text})tarn_yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT built_in_sources.inc CONTENT "@embedded@" @ONLY)

tarn_library(ingest
  PUBLIC tarn_catalog tarn_index simdjson::simdjson dep::isal dep::zstd
  PRIVATE tarn_engine yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json dep::xxhash dep::re2 dep::maxminddb)
target_include_directories(tarn_ingest PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The per-row loops gain from unswitching and vectorising.
target_compile_options(tarn_ingest PRIVATE $<$<CONFIG:Release>:-O3>)
