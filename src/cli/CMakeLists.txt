tarn_library(cli PUBLIC tarn_server PRIVATE CLI11::CLI11 dep::edit indicators::indicators nlohmann_json::nlohmann_json)

add_library(tarn_main OBJECT main.cpp)
target_link_libraries(tarn_main PUBLIC tarn_cli CLI11::CLI11)
target_compile_definitions(tarn_main PRIVATE TARN_VERSION="${PROJECT_VERSION}")

add_executable(tarn allocator.cpp)
# The loader looks for each of 75,000 symbols in the libraries in this order, so those with most come first.
target_link_libraries(tarn PRIVATE "-Wl,${mimalloc_LIBRARY},${duckdb_LIBRARY},-lstdc++,-lc,${arrow_LIBRARY}" tarn_main
  dep::mimalloc)
