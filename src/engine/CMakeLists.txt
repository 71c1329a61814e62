tarn_library(engine PUBLIC tarn_iceberg dep::duckdb PRIVATE dep::arrow)
