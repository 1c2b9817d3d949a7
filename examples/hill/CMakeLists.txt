# It builds as part of Crumple, or alone against an installed one: cmake -S examples/hill -B build/hill
cmake_minimum_required(VERSION 3.25)
project(Hill LANGUAGES CXX)

if(NOT TARGET Crumple::server)
  find_package(Crumple REQUIRED COMPONENTS server)
endif()

add_executable(hill_server hill.cpp)
target_link_libraries(hill_server PRIVATE Crumple::server)
