tarn_library(lake PUBLIC tarn_ingest tarn_query PRIVATE yaml-cpp::yaml-cpp)
