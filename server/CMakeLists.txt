find_package(prometheus-cpp REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)

crumple_add_library(crumple_server)
crumple_join_folders(hosting platform replay recovery rules sessions api runtime)
target_include_directories(crumple_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(crumple_server
  PUBLIC crumple_content crumple_protocol Threads::Threads
  PRIVATE PkgConfig::httplib prometheus-cpp::core)
crumple_mark_asio_source(runtime/udp_loop.cpp)
