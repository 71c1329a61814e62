tarn_library(storage PUBLIC tarn_base dep::arrow)
