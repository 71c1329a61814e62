# The component `program` is what the packages hold, and `library` is for C++ programs that use tarn::Lake.
include(CMakePackageConfigHelpers)

# Not TARGETS, which would take away the search path by which it finds its libraries.
install(PROGRAMS $<TARGET_FILE:tarn> DESTINATION bin COMPONENT program)
install(FILES packaging/tarn.service DESTINATION share/tarn COMPONENT program)
install(FILES README.md LICENSE DESTINATION share/doc/tarn COMPONENT program)
install(DIRECTORY docs DESTINATION share/doc/tarn COMPONENT program)

function(tarn_install_completion shell folder name)
  install(CODE "
    set(folder \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}\")
    file(MAKE_DIRECTORY \"\${folder}\")
    execute_process(COMMAND \"$<TARGET_FILE:tarn>\" completion ${shell} OUTPUT_FILE \"\${folder}/${name}\"
      COMMAND_ERROR_IS_FATAL ANY)"
    COMPONENT program)
endfunction()
tarn_install_completion(bash share/bash-completion/completions tarn)
tarn_install_completion(zsh share/zsh/site-functions _tarn)
tarn_install_completion(fish share/fish/vendor_completions.d tarn.fish)

foreach(folder ${library_folders})
  set_target_properties(tarn_${folder} PROPERTIES EXPORT_NAME ${folder})
  target_compile_features(tarn_${folder} INTERFACE cxx_std_20)
  install(TARGETS tarn_${folder} EXPORT TarnTargets COMPONENT library INCLUDES DESTINATION include/tarn)
  install(DIRECTORY src/${folder} DESTINATION include/tarn COMPONENT library FILES_MATCHING PATTERN *.h)
endforeach()
write_basic_package_version_file(TarnConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT TarnTargets NAMESPACE Tarn:: DESTINATION lib/cmake/Tarn COMPONENT library)
install(FILES cmake/TarnConfig.cmake cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/TarnConfigVersion.cmake
  DESTINATION lib/cmake/Tarn COMPONENT library)
install(DIRECTORY examples DESTINATION share/tarn COMPONENT library)
