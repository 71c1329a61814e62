tarn_library(upkeep PUBLIC tarn_index tarn_policy PRIVATE tarn_engine dep::xxhash nlohmann_json::nlohmann_json)
