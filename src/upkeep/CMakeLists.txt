tarn_library(upkeep PUBLIC tarn_catalog PRIVATE tarn_engine)
