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

add_library(disk_faults MODULE faults/disk_faults.cpp)
set_target_properties(disk_faults PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Fortified headers define the functions that it replaces.
target_compile_options(disk_faults PRIVATE -U_FORTIFY_SOURCE)
target_link_libraries(disk_faults PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)

include(instrumented.cmake)
add_subdirectory(fuzz)

# tarn, with the parts that share memory between threads under ThreadSanitizer, and with the usual allocator.
tarn_instrumented(raced -fsanitize=thread base/*.cpp net/*.cpp storage/*.cpp catalog/*.cpp catalog/sql/*.cpp
  iceberg/parallel_reads.cpp iceberg/scan.cpp iceberg/change_files.cpp index/writer.cpp ingest/pipeline/*.cpp
  ingest/input/ledger_cursor.cpp ingest/input/pending_ledger.cpp ingest/input/input_files.cpp ingest/decode/layouts.cpp
  ingest/push/*.cpp ingest/dedupe/*.cpp ingest/archive/*.cpp lake/state.cpp lake/backup/*.cpp lake/push/*.cpp
  lake/runs/*.cpp lake/schedule/*.cpp lake/watch/*.cpp server/*.cpp server/push/*.cpp server/detect/*.cpp
  server/delivery/delivery.cpp lake/delivery.cpp lake/detection.cpp lake/credential_store.cpp policy/activity.cpp
  policy/identity.cpp engine/cancellation.cpp query/service.cpp query/workgroup/turn.cpp detect/live/crew.cpp
  detect/live/follower.cpp detect/live/pin_keeper.cpp detect/live/runner.cpp index/lookup.cpp
  index/maintenance.cpp upkeep/compaction_rewriter.cpp)
add_executable(tarn_races EXCLUDE_FROM_ALL $<TARGET_OBJECTS:tarn_main>)
target_link_libraries(tarn_races PRIVATE raced CLI11::CLI11)
target_link_options(tarn_races PRIVATE -fsanitize=thread)

# For the linter. A test builds it against the installed library.
add_library(example OBJECT EXCLUDE_FROM_ALL ../examples/top_sources/top_sources.cpp)
target_link_libraries(example PRIVATE tarn_lake)
