cmake_minimum_required(VERSION 3.25)
project(Crumple VERSION 0.1.0 DESCRIPTION "A deterministic multiplayer destruction server" LANGUAGES CXX)

option(CRUMPLE_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CRUMPLE_BUILD_VIEWER "Build crumple-viewer, which needs SDL2 and OpenGL" ${PROJECT_IS_TOP_LEVEL})
option(CRUMPLE_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)
set(CRUMPLE_SANITIZERS "" CACHE STRING "A list for -fsanitize=, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# The shared client library is linked from the same objects as the static one.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/targets.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Each folder may use only those before it; scripts/check_layers.py holds the exact rules.
add_subdirectory(sim)
add_subdirectory(protocol)
add_subdirectory(content)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(client/viewer)
add_subdirectory(cli)
include(cmake/install.cmake)

if(CRUMPLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
