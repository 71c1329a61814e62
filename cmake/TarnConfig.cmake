# find_package(Tarn) gives Tarn::lake. CMAKE_PREFIX_PATH must also have an environment with Tarn's libraries.
if(NOT TARGET Tarn::lake)
  include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/TarnTargets.cmake)
endif()
