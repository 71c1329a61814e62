include(GoogleTest)

# Each folder under unit/ tests the library of the same name.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder ${folders})
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  # Tests compile unoptimised: it is several times quicker, and the code under test is still optimised.
  target_compile_options(${folder}_test PRIVATE -O0)
  target_include_directories(${folder}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${folder}_test PRIVATE TARN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${folder}_test PRIVATE
    tarn_${folder} GTest::gmock GTest::gtest_main dep::rapidcheck nlohmann_json::nlohmann_json)
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endforeach()

# Its tables are written, and its answers checked, by a plain DuckDB.
target_link_libraries(query_test PRIVATE tarn_engine)

add_executable(sql_test sql/runner.cpp)
target_compile_options(sql_test PRIVATE -O0)
target_compile_definitions(sql_test PRIVATE TARN_SQL_TESTS="${CMAKE_CURRENT_SOURCE_DIR}/sql")
target_include_directories(sql_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(sql_test PRIVATE tarn_cli GTest::gmock)
# One test for all the scripts: a discovered list would miss a script added since the last link.
add_test(NAME sql_scripts COMMAND sql_test)
