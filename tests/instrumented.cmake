# Compiles again, with FLAGS, the files under src/ that the further arguments match. A program that links NAME gets
# those in place of the libraries' own, which spares a second build of the whole tree.
function(tarn_instrumented name flags)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${sources})
  # The linter has them from the ordinary build, which is also the one to heed for warnings.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(${name} PRIVATE -O1 -g1 -w ${flags})
  target_compile_definitions(${name} PRIVATE $<TARGET_PROPERTY:tarn_net,COMPILE_DEFINITIONS>)
  target_link_libraries(${name} PUBLIC tarn_cli tarn_engine yaml-cpp::yaml-cpp)
endfunction()
