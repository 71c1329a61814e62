# The starter rules and their tests become string literals.
tarn_embed(starter_rules.inc rules FILENAME)

tarn_library(detect
  PUBLIC tarn_query
  PRIVATE tarn_engine tarn_ingest tarn_net yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json dep::re2 dep::xxhash)
target_include_directories(tarn_detect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
