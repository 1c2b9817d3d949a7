# A precompiled header holds the level of optimisation that it was made at, and the simulation has its own.
crumple_add_library(crumple_sim NOT_PRECOMPILED)
crumple_join_folders(physics math collision dynamics)
crumple_join_folders(destruction core joints breakables dents)
crumple_join_folders(actors water vehicles characters world prediction)
crumple_compile_alone(dynamics/kernels_scalar.cpp dynamics/kernels_simd.cpp)
# Highway asks for this on NEON by a pragma, which g++ does not apply to implicit constructors. No kernel uses it.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=armv8-a+crypto CRUMPLE_IS_AARCH64)
if(CRUMPLE_IS_AARCH64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set_source_files_properties(dynamics/kernels_simd.cpp PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 4 AND NOT EMSCRIPTEN)
  # On 32-bit ARM the same flag would shut out processors that have no NEON.
  set_source_files_properties(dynamics/kernels_simd.cpp PROPERTIES COMPILE_DEFINITIONS HWY_COMPILE_ONLY_SCALAR)
endif()
target_link_libraries(crumple_sim PRIVATE ${FIXMATH_LIBRARY} hwy::hwy Threads::Threads)

# The small vector operations are worth inlining everywhere, which -O2 does not do. The sanitizer presets optimise
# nothing else, to build quickly, but the simulation would be too slow to test.
if(CRUMPLE_SANITIZERS)
  target_compile_options(crumple_sim PRIVATE -O1)
else()
  target_compile_options(crumple_sim PRIVATE $<$<CONFIG:Release>:-O3>)
endif()
# In so large a unit, g++ uses up its allowance for inlining before it comes to many of them.
set(units ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/crumple_sim.dir/Unity)
set_source_files_properties(${units}/unity_physics_cxx.cxx ${units}/unity_actors_cxx.cxx PROPERTIES COMPILE_OPTIONS
  "$<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200;--param=max-inline-insns-single=300;--param=large-function-growth=300>")
