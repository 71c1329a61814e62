tarn_library(lake PUBLIC tarn_detect tarn_ingest tarn_net tarn_query
  PRIVATE yaml-cpp::yaml-cpp nlohmann_json::nlohmann_json dep::crypto)
