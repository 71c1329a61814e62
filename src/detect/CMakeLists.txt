# The starter rules and their tests become string literals.
file(GLOB rules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*.yml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${rules})
set(embedded "")
foreach(rule ${rules})
  cmake_path(GET rule FILENAME name)
  file(READ ${rule} text)
  string(APPEND embedded "{\"${name}\", R\"tarn_yaml(${text})tarn_yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT starter_rules.inc CONTENT "@embedded@" @ONLY)

tarn_library(detect
  PUBLIC tarn_query
  PRIVATE tarn_engine tarn_ingest tarn_net yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json dep::re2 dep::xxhash)
target_include_directories(tarn_detect PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
