find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)

# Declares dep::NAME for a shared library whose own package file is absent or drags in static dependencies.
function(tarn_import name)
  find_library(${name}_LIBRARY ${name} REQUIRED NO_CMAKE_SYSTEM_PATH)
  cmake_path(GET ${name}_LIBRARY PARENT_PATH library_dir)
  cmake_path(GET library_dir PARENT_PATH prefix)
  add_library(dep::${name} SHARED IMPORTED)
  set_target_properties(dep::${name} PROPERTIES
    IMPORTED_LOCATION ${${name}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${prefix}/include)
endfunction()

# The AWS SDK is the one that Arrow brings. Its inline code calls the two libraries beneath it.
set(tarn_aws_libraries aws-cpp-sdk-s3 aws-cpp-sdk-sqs aws-cpp-sdk-sts aws-cpp-sdk-core aws-crt-cpp aws-c-common)
foreach(name arrow parquet duckdb sqlite3 pq crypto ssl isal deflate zstd xxhash re2 maxminddb ${tarn_aws_libraries})
  tarn_import(${name})
endforeach()
set_property(TARGET dep::duckdb APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${DUCKDB_INCLUDE_DIR})
