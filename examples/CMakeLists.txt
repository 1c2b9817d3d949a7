# The examples build as part of Crumple, or alone, as a game would, against an installed Crumple or a fetched one:
#
#     cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=/opt/crumple
#     cmake -S examples -B build/examples -DCMAKE_BUILD_TYPE=Release -DCRUMPLE_GIT_URL=URL
cmake_minimum_required(VERSION 3.25)
project(CrumpleExamples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  set(CRUMPLE_GIT_URL "" CACHE STRING "A repository to build Crumple from, in place of an installed one")
  set(CRUMPLE_GIT_TAG main CACHE STRING "Its branch, tag or commit")
  if(CRUMPLE_GIT_URL)
    include(FetchContent)
    FetchContent_Declare(Crumple GIT_REPOSITORY ${CRUMPLE_GIT_URL} GIT_TAG ${CRUMPLE_GIT_TAG})
    FetchContent_MakeAvailable(Crumple)
  else()
    find_package(Crumple REQUIRED COMPONENTS client server)
  endif()
endif()

add_executable(drive_example drive.c)
set_target_properties(drive_example PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
target_link_libraries(drive_example PRIVATE Crumple::client)

add_executable(world_example world.c)
set_target_properties(world_example PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_link_libraries(world_example PRIVATE Crumple::server)

add_executable(solo_example solo.cpp)
target_link_libraries(solo_example PRIVATE Crumple::client Crumple::server)

add_subdirectory(hill)

# Inside Crumple they are held to its own warnings and sanitizers.
if(NOT PROJECT_IS_TOP_LEVEL)
  crumple_configure_target(hill_server)
  crumple_configure_target(solo_example)
  foreach(example drive_example world_example)
    target_compile_options(${example} PRIVATE
      -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${CRUMPLE_WARNINGS_AS_ERRORS}>:-Werror>)
  endforeach()
  if(CRUMPLE_SANITIZERS)
    # The runtime must be that of the compiler that built the library.
    set_target_properties(drive_example PROPERTIES LINKER_LANGUAGE CXX)
  endif()
endif()
