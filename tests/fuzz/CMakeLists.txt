set(LIBFUZZER "" CACHE FILEPATH "libFuzzer's archive, which `make fuzz` installs")

# The program fuzz_NAME runs NAME.cpp over the sources that the further arguments match.
function(tarn_fuzzer name)
  tarn_instrumented(fuzzed_${name} "-fsanitize=address,undefined;-fno-sanitize-recover=all;-fsanitize-coverage=trace-pc,trace-cmp" ${ARGN})
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_${name} fuzz_driver ${LIBFUZZER})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=address,undefined -Wl,--wrap=__sanitizer_cov_trace_pc)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_custom_target(fuzzers)
add_library(fuzz_driver OBJECT EXCLUDE_FROM_ALL driver.cpp)
target_link_libraries(fuzz_driver PRIVATE tarn_base)

tarn_fuzzer(avro iceberg/avro/*.cpp iceberg/manifest_list.cpp iceberg/manifest_reader.cpp iceberg/metadata_json.cpp
  iceberg/literal.cpp)
tarn_fuzzer(index index/block.cpp index/directory.cpp)
tarn_fuzzer(logs ingest/decode/*.cpp ingest/input/*framer.cpp ingest/input/json_envelope.cpp ingest/push/raw_file.cpp
  ingest/mapping/conversions.cpp ingest/mapping/date_text.cpp ingest/mapping/inner_text.cpp ingest/mapping/time_*.cpp
  ingest/mapping/*steps.cpp ingest/mapping/mapper.cpp ingest/trial/dry_run.cpp)
tarn_fuzzer(sigma detect/sigma/*.cpp detect/rules/documents.cpp detect/rules/rule_book.cpp)
tarn_fuzzer(signature server/identity/signature.cpp net/http.cpp)
tarn_fuzzer(sql query/script.cpp query/dialect.cpp query/time_travel.cpp query/parse.cpp query/athena/syntax.cpp
  query/athena/translate.cpp query/athena/tree.cpp query/athena/rules.cpp query/athena/expansion.cpp)
tarn_fuzzer(statements query/commands/clauses.cpp query/commands/cursor.cpp query/define/alter_columns.cpp
  query/define/alter_history.cpp query/define/*partitioning.cpp query/define/create_table.cpp
  query/define/databases.cpp query/define/properties.cpp query/define/table_clauses.cpp
  query/define/view_statements.cpp query/external/create_table.cpp query/external/hive_text.cpp
  query/external/unload.cpp query/federated/commands.cpp query/govern/alter.cpp query/govern/filters.cpp
  query/govern/grants.cpp query/govern/principals.cpp query/govern/reading.cpp query/govern/tags.cpp
  query/govern/workgroups.cpp query/write/optimize.cpp)
