# Most of a file's compile time goes into the standard headers, so the files of a target are
# compiled together, which is five times as fast. Their private names must therefore differ.

# aid_compile_together(TARGET GROUP FILE...)
function(aid_compile_together target group)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  # Clang's analyser looks into included source files only if the name holds "UnifiedSource".
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP UnifiedSource_${group})
endfunction()

# aid_add_folder(TARGET FOLDER): every source file under FOLDER but a program's main.cpp.
function(aid_add_folder target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(main|registry)\\.cpp$")
  target_sources(${target} PRIVATE ${sources})
  aid_compile_together(${target} ${target} ${sources})
endfunction()
