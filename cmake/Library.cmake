# Makes the current folder's sources the library tarn_NAME. Further arguments go to target_link_libraries.
# Its headers are reachable as "NAME/file.h" only by targets that link it, which enforces the layering.
function(tarn_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|allocator)\\.cpp$")
  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  add_library(tarn_${name} STATIC ${sources})
  target_include_directories(tarn_${name} PUBLIC $<BUILD_INTERFACE:${include_root}>)
  target_link_libraries(tarn_${name} ${ARGN})
endfunction()

# Writes OUTPUT in the current build folder, with a C++ initialiser {"KEY", "TEXT"} for each .yml file of the
# project's FOLDER. PART is the part of the file's path that is its key, as cmake_path(GET) names it.
function(tarn_embed output folder part)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.yml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(embedded "")
  foreach(path ${files})
    cmake_path(GET path ${part} key)
    file(READ ${path} text)
    string(APPEND embedded "{\"${key}\", R\"tarn_yaml(${text})tarn_yaml\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@embedded@" @ONLY)
endfunction()
