# The compiler settings that every target of the project shares.

find_program(CRUMPLE_CCACHE ccache)
if(CRUMPLE_CCACHE AND PROJECT_IS_TOP_LEVEL)
  # Relative paths let two checkouts share one cache, and depend mode spares a miss the preprocessor.
  # The sloppiness is what ccache needs for precompiled headers.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CRUMPLE_CCACHE})
endif()

# Most of a file's compile time goes to the templates that it shares with its neighbours. So each folder is compiled as
# one unit, and private names must be unique within a folder. scripts/check_unity.py shows that this changes nothing.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

function(crumple_configure_target target)
  crumple_group_by_folder(${target})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion -Wshadow -Wold-style-cast -Wnon-virtual-dtor
    -Woverloaded-virtual -Wimplicit-fallthrough
    # Definition structs have defaults so that a designated initialiser can leave fields out.
    -Wno-missing-field-initializers
    # g++ 12 reports these in correct uses of std::string, std::variant and std::optional.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
    # clang reports a deprecation inside libstdc++ 12's own stable_sort.
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
    # Baking uses floats, and must give the same bytes with and without fused multiply-add.
    -ffp-contract=off
    # Lets position-independent code inline its own functions.
    $<$<NOT:$<PLATFORM_ID:Emscripten>>:-fno-semantic-interposition>
    # g++ spends a twentieth of its time collecting its own garbage, and no unit needs 2 GB without that.
    $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=2000000>
    $<$<BOOL:${CRUMPLE_WARNINGS_AS_ERRORS}>:-Werror>)
  # SDL and -pthread define _REENTRANT, and a precompiled header must agree with all that use it.
  target_compile_definitions(${target} PRIVATE _REENTRANT $<$<BOOL:${CRUMPLE_ASSERTIONS}>:CRUMPLE_ASSERTIONS>)
  if(CRUMPLE_SANITIZERS)
    target_compile_options(${target} PRIVATE
      -fsanitize=${CRUMPLE_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
    target_link_options(${target} PUBLIC -fsanitize=${CRUMPLE_SANITIZERS})
  else()
    # The level that Crumple is measured at, also inside a project whose Release means another.
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()
endfunction()

# The fuzzers share the AddressSanitizer build, and are guided by which branches a library takes.
function(crumple_guide_fuzzers target)
  if(CRUMPLE_SANITIZERS MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    target_compile_options(${target} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
  endif()
endfunction()

function(crumple_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Folders that instantiate the same templates share a unit, which saves a third of their time. So private names must be
# unique within each of these groups.
function(crumple_join_folders group)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources ${ARGN})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()

# A target that only holds a precompiled header. The options that follow must be those of the targets that use it.
function(crumple_add_precompiled_header target header)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  crumple_configure_target(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${target} PRIVATE ${ARGN}
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  target_precompile_headers(${target} PRIVATE ${header})
endfunction()

function(crumple_use_precompiled_header target holder)
  target_precompile_headers(${target} REUSE_FROM ${holder})
  # The header is compiled as a library's code is, and CMake would make a program's -fPIE.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
  target_compile_options(${target} PRIVATE $<$<BOOL:${CMAKE_POSITION_INDEPENDENT_CODE}>:${CMAKE_CXX_COMPILE_OPTIONS_PIC}>
    $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endfunction()

# For a file whose macros or heavy library headers its neighbours should not see.
function(crumple_compile_alone)
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# A static library of every .cpp file under the calling folder, but for the folders that follow EXCEPT.
# It uses the common precompiled header, unless it is NOT_PRECOMPILED.
function(crumple_add_library target)
  cmake_parse_arguments(PARSE_ARGV 1 library NOT_PRECOMPILED "" EXCEPT)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  foreach(folder IN LISTS library_EXCEPT)
    file(GLOB_RECURSE others ${folder}/*.cpp)
    list(REMOVE_ITEM sources ${others})
  endforeach()
  add_library(${target} STATIC ${sources})
  crumple_configure_target(${target})
  crumple_guide_fuzzers(${target})
  if(NOT library_NOT_PRECOMPILED)
    crumple_use_precompiled_header(${target} crumple_precompiled)
  endif()
endfunction()

# The static library's objects as a shared one, which exports what this version script names.
function(crumple_add_shared_library target static_library exports)
  add_library(${target} SHARED $<TARGET_OBJECTS:${static_library}>)
  crumple_configure_target(${target})
  target_link_libraries(${target} PRIVATE ${static_library})
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
  set_target_properties(${target} PROPERTIES
    LINKER_LANGUAGE CXX
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    VERSION ${PROJECT_VERSION}
    SOVERSION 0
    LINK_DEPENDS ${exports})
endfunction()

# The functions that these headers of include/crumple declare, for a linker that takes no wildcard.
function(crumple_c_functions result)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/include/crumple/)
  foreach(header IN LISTS ARGN)
    file(READ ${header} text)
    string(REGEX MATCHALL "\n[a-z][^\n(;]* crumple_[a-z0-9_]+\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".* (crumple_[a-z0-9_]+)\\($" "\\1")
    list(APPEND names ${declarations})
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(${result} ${names} PARENT_SCOPE)
endfunction()

# g++ warns that ThreadSanitizer ignores Asio's memory fences. Ignoring them can add reports, but never hide one.
function(crumple_mark_asio_source source)
  crumple_compile_alone(${source})
  if(CRUMPLE_SANITIZERS STREQUAL "thread")
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
  endif()
endfunction()
