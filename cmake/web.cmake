# The WebAssembly modules of client/web: the client behind its C API, and the verifier of logs.

function(crumple_add_module target name)
  cmake_parse_arguments(PARSE_ARGV 2 module "" "" "SOURCES;EXPORTS")
  add_executable(${target} ${module_SOURCES})
  crumple_configure_target(${target})
  list(TRANSFORM module_EXPORTS PREPEND _)
  list(JOIN module_EXPORTS "," exports)
  # With no eval, a page's content security policy can forbid it.
  target_link_options(${target} PRIVATE --no-entry -sEXPORT_ES6 -sENVIRONMENT=web,worker -sDYNAMIC_EXECUTION=0 -sFORCE_FILESYSTEM
    -sALLOW_TABLE_GROWTH -sEXPORTED_FUNCTIONS=_malloc,_free,${exports}
    -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8,UTF8ToString,stringToNewUTF8,addFunction)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
endfunction()

crumple_c_functions(functions c_api.h c_changes.h c_effects.h c_playback.h)
crumple_add_module(client_module client SOURCES $<TARGET_OBJECTS:crumple_client> EXPORTS ${functions})
target_link_libraries(client_module PRIVATE crumple_client)

# The server's own code, so that a browser's verdict is that of `crumple replay verify`.
crumple_add_module(verifier_module verifier EXPORTS crumple_verify_file
  SOURCES cli/verifier/module.cpp server/replay/divergence.cpp server/replay/log_file.cpp server/replay/verify.cpp)
target_link_libraries(verifier_module PRIVATE crumple_content)
