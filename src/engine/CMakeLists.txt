tarn_library(engine PUBLIC tarn_index dep::duckdb PRIVATE dep::arrow)
