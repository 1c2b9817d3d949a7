add_library(crumple_conformance STATIC conformance.cpp ../support/random_scene.cpp)
crumple_configure_target(crumple_conformance)
crumple_join_folders(conformance . ../support)
target_compile_options(crumple_conformance PRIVATE -O0)
target_link_libraries(crumple_conformance PUBLIC crumple_content)

add_executable(conformance main.cpp)
crumple_configure_target(conformance)
target_link_libraries(conformance PRIVATE crumple_conformance)
if(EMSCRIPTEN)
  # Node runs it on the machine's own files.
  target_link_options(conformance PRIVATE -sNODERAWFS -sEXIT_RUNTIME)
endif()
