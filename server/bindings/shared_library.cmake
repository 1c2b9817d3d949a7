# libcrumple_host.so: server_c.h and world_c.h, for a language that loads C. It has a name of its own, so that
# -lcrumple_server still finds the static library, which has the C++ API too.

set(host_exports ${CMAKE_CURRENT_BINARY_DIR}/host_exports.map)
file(CONFIGURE OUTPUT ${host_exports} CONTENT "{ global: crumple_*; local: *; };\n")

crumple_add_shared_library(crumple_host crumple_server ${host_exports})
