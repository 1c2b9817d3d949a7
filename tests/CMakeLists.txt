find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(threaded_tests)

# A test program of every .cpp file under the calling folder, linked to the libraries that follow its name.
# THREADED marks one that has suites for ThreadSanitizer.
function(crumple_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 test THREADED "" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${target} ${sources})
  crumple_configure_target(${target})
  target_link_libraries(${target} PRIVATE GTest::gtest_main GTest::gmock ${test_UNPARSED_ARGUMENTS})
  # Optimising GoogleTest's macros takes far longer than running them.
  target_compile_options(${target} PRIVATE -O0)
  if(CRUMPLE_SANITIZERS STREQUAL "thread")
    # Its runtime has an operator new, which then takes the place of the one in support/allocations.cpp.
    target_link_options(${target} PRIVATE LINKER:--allow-multiple-definition)
  endif()
  if(test_THREADED)
    add_dependencies(threaded_tests ${target})
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES LABELS ${target})
endfunction()

# A program of one source, linked to the libraries that follow. A sanitizer's timings would mean nothing, so it gets none.
function(crumple_add_benchmark target source)
  if(CRUMPLE_SANITIZERS)
    return()
  endif()
  add_executable(${target} ${source})
  crumple_configure_target(${target})
  crumple_optimise_lightly(${target})
  target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

# Every folder with a CMakeLists.txt of its own, one or two levels down, is a test program or a benchmark.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
