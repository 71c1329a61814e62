tarn_library(engine PUBLIC tarn_index dep::duckdb PRIVATE dep::arrow)
# DuckDB's Parquet reader has a Thrift of its own, which must be found before Arrow's.
target_include_directories(tarn_engine SYSTEM BEFORE PRIVATE ${DUCKDB_INCLUDE_DIR}/extension)
