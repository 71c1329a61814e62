list(TRANSFORM tarn_aws_libraries PREPEND dep:: OUTPUT_VARIABLE aws_libraries)
tarn_library(storage PUBLIC tarn_base dep::arrow PRIVATE ${aws_libraries})
