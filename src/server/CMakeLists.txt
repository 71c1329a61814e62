# The description of the native API is the union of one file for each group of routes.
file(GLOB descriptions CONFIGURE_DEPENDS openapi/*.yml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${descriptions})
set(embedded "")
foreach(description ${descriptions})
  file(READ ${description} text)
  string(APPEND embedded "R\"tarn_yaml(${text})tarn_yaml\",\n")
endforeach()
file(CONFIGURE OUTPUT openapi.inc CONTENT "@embedded@" @ONLY)

tarn_library(server
  PUBLIC tarn_lake nlohmann_json::nlohmann_json
  PRIVATE yaml-cpp::yaml-cpp dep::rdkafka dep::ssl dep::crypto)
target_include_directories(tarn_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Vite builds the console, and writes its files as C++.
set(web ${PROJECT_SOURCE_DIR}/web)
find_program(NODE node REQUIRED)
file(GLOB_RECURSE console_sources CONFIGURE_DEPENDS ${web}/src/* ${web}/tools/*)
file(GLOB console_settings CONFIGURE_DEPENDS ${web}/*.html ${web}/*.ts ${web}/*.json)
add_custom_command(OUTPUT console/assets.cpp
  COMMAND ${CMAKE_COMMAND} -E env NODE_ENV=production
    ${NODE} node_modules/vite/bin/vite.js build --logLevel warn --outDir ${CMAKE_CURRENT_BINARY_DIR}/console
  DEPENDS ${console_sources} ${console_settings}
  WORKING_DIRECTORY ${web}
  COMMENT "Building the console")
target_sources(tarn_server PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/console/assets.cpp)
