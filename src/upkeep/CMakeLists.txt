tarn_library(upkeep PUBLIC tarn_catalog PRIVATE tarn_engine dep::xxhash nlohmann_json::nlohmann_json)
