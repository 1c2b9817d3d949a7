file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(crumple ${sources})
crumple_configure_target(crumple)
crumple_use_precompiled_header(crumple crumple_precompiled)
target_link_libraries(crumple PRIVATE crumple_server crumple_client crumple_content crumple_protocol crumple_viewer_link
  fmt::fmt)
target_compile_definitions(crumple PRIVATE CRUMPLE_VERSION="${PROJECT_VERSION}")
