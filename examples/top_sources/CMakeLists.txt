cmake_minimum_required(VERSION 3.29)
project(TopSources LANGUAGES CXX)

find_package(Tarn 0.1 REQUIRED)
add_executable(top_sources top_sources.cpp)
target_link_libraries(top_sources PRIVATE Tarn::lake)
