file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(crumple ${sources})
crumple_configure_target(crumple)
crumple_use_precompiled_header(crumple crumple_precompiled)
target_link_libraries(crumple PRIVATE crumple_server crumple_client crumple_content crumple_protocol crumple_viewer_link
  fmt::fmt)
target_compile_definitions(crumple PRIVATE CRUMPLE_VERSION="${PROJECT_VERSION}")

# Only WebAssembly links these. They are compiled here too, so that the warnings and the linter see them.
add_library(crumple_web_only OBJECT verifier/module.cpp ../client/web/no_udp_port.cpp)
crumple_configure_target(crumple_web_only)
target_link_libraries(crumple_web_only PRIVATE crumple_server crumple_client)
set_target_properties(crumple_web_only PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${CRUMPLE_WARNINGS_AS_ERRORS}>>)
