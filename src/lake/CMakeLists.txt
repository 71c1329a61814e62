if(NOT TARGET tarn_ingest)
  return()
endif()

tarn_library(lake PUBLIC tarn_ingest tarn_query PRIVATE yaml-cpp::yaml-cpp)
