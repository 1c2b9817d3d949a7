find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(threaded_tests)
add_custom_target(benchmarks)

# Optimising GoogleTest's macros takes far longer than running them.
crumple_add_precompiled_header(crumple_tests_precompiled support/precompiled.h -O0)
target_link_libraries(crumple_tests_precompiled PRIVATE GTest::gmock)

# There are many programs to link after each change, and mold does that in a tenth of the time.
find_program(CRUMPLE_MOLD mold)
if(CRUMPLE_MOLD)
  add_link_options(-fuse-ld=mold)
endif()

add_library(crumple_no_user_cache OBJECT support/no_user_cache.cpp)
crumple_configure_target(crumple_no_user_cache)

# A test program of every .cpp file under the FOLDERS, as one unit, since tests instantiate much the same templates.
# THREADED marks one that has suites for ThreadSanitizer.
function(crumple_add_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 test THREADED "" "FOLDERS;LIBRARIES")
  list(TRANSFORM test_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${test_FOLDERS})
  add_executable(${target} ${sources})
  crumple_configure_target(${target})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${target})
  target_link_libraries(${target} PRIVATE GTest::gtest_main GTest::gmock crumple_no_user_cache ${test_LIBRARIES})
  target_compile_definitions(${target} PRIVATE CRUMPLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${target} PRIVATE -O0)
  crumple_use_precompiled_header(${target} crumple_tests_precompiled)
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

# A program of every .cpp file in the calling folder, linked to the libraries that follow. Only `benchmarks` builds it.
function(crumple_add_benchmark target)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${target} EXCLUDE_FROM_ALL ${sources})
  crumple_configure_target(${target})
  crumple_use_precompiled_header(${target} crumple_precompiled)
  target_compile_definitions(${target} PRIVATE CRUMPLE_BENCHMARK)
  target_link_libraries(${target} PRIVATE crumple_no_user_cache ${ARGN})
  add_dependencies(benchmarks ${target})
endfunction()

# Every folder with a CMakeLists.txt of its own, one or two levels down, is a test program or a benchmark.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
