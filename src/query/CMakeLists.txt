tarn_library(query PUBLIC tarn_catalog PRIVATE tarn_engine)
