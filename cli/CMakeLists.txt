find_path(CLI11_INCLUDE_DIR CLI/App.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(crumple ${sources})
crumple_configure_target(crumple)
crumple_optimise_lightly(crumple)
crumple_compile_alone(main.cpp token_fetcher.cpp)
target_include_directories(crumple SYSTEM PRIVATE ${CLI11_INCLUDE_DIR})
target_link_libraries(crumple PRIVATE crumple_server crumple_client crumple_content crumple_protocol crumple_viewer_link
  fmt::fmt PkgConfig::httplib)
set_property(SOURCE subcommands.cpp PROPERTY COMPILE_DEFINITIONS CRUMPLE_VERSION="${PROJECT_VERSION}")
