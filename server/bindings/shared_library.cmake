# libcrumple_host.so: server_c.h and world_c.h, for a language that loads C. It has a name of its own, so that
# -lcrumple_server still finds the static library, which has the C++ API too.

set(host_exports ${CMAKE_CURRENT_BINARY_DIR}/host_exports.map)
file(CONFIGURE OUTPUT ${host_exports} CONTENT "{ global: crumple_*; local: *; };\n")

add_library(crumple_host SHARED $<TARGET_OBJECTS:crumple_server>)
crumple_configure_target(crumple_host)
target_link_libraries(crumple_host PRIVATE crumple_server)
target_link_options(crumple_host PRIVATE LINKER:--version-script=${host_exports} LINKER:--as-needed)
set_target_properties(crumple_host PROPERTIES
  LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LINK_DEPENDS ${host_exports})
