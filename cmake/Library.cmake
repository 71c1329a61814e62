# Makes the current folder's sources the library tarn_NAME. Further arguments go to target_link_libraries.
# Its headers are reachable as "NAME/file.h" only by targets that link it, which enforces the layering.
function(tarn_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|allocator)\\.cpp$")
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  add_library(tarn_${name} STATIC ${sources})
  target_include_directories(tarn_${name} PUBLIC ${include_root})
  target_link_libraries(tarn_${name} ${ARGN})
endfunction()
