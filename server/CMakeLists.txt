find_package(prometheus-cpp REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.88)

pkg_check_modules(lua REQUIRED IMPORTED_TARGET GLOBAL lua5.4-c++)

crumple_add_library(crumple_server)
crumple_join_folders(hosting platform http replay recovery sessions api runtime)
crumple_join_folders(games world match scripting rules offline)
target_include_directories(crumple_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(crumple_server
  PUBLIC crumple_content crumple_protocol Threads::Threads
  PRIVATE Boost::headers PkgConfig::curl PkgConfig::lua PkgConfig::sodium prometheus-cpp::core)
crumple_mark_asio_source(http/http_server.cpp)
crumple_mark_asio_source(http/socket_server.cpp)
crumple_mark_asio_source(runtime/udp_loop.cpp)
include(bindings/shared_library.cmake)
