# These lie under sim/core, so they do without the precompiled header, and a change to it leaves them alone.
file(GLOB physics_sources CONFIGURE_DEPENDS math/*.cpp collision/*.cpp dynamics/*.cpp)
add_library(crumple_physics OBJECT ${physics_sources})
crumple_configure_target(crumple_physics)
crumple_join_folders(physics math collision dynamics)
crumple_guide_fuzzers(crumple_physics)
target_link_libraries(crumple_physics PRIVATE ${FIXMATH_LIBRARY} hwy::hwy)
crumple_compile_alone(dynamics/kernels_scalar.cpp dynamics/kernels_simd.cpp)
# Highway asks for this on NEON by a pragma, which g++ does not apply to implicit constructors. No kernel uses it.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=armv8-a+crypto CRUMPLE_IS_AARCH64)
if(CRUMPLE_IS_AARCH64 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set_source_files_properties(dynamics/kernels_simd.cpp PROPERTIES COMPILE_OPTIONS -march=armv8-a+crypto)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 4)
  # On 32-bit ARM the same flag would shut out processors that have no NEON.
  set_source_files_properties(dynamics/kernels_simd.cpp PROPERTIES COMPILE_DEFINITIONS HWY_COMPILE_ONLY_SCALAR)
endif()

set(precompiled crumple_precompiled)
if(CRUMPLE_SANITIZERS)
  # A precompiled header holds its level of optimisation, so another level needs another one.
  set(precompiled crumple_sim_precompiled)
  crumple_add_precompiled_header(${precompiled} ../cmake/precompiled.h -O1)
endif()
crumple_add_library(crumple_sim PRECOMPILED ${precompiled} EXCEPT math collision dynamics)
crumple_join_folders(destruction core joints breakables dents)
crumple_join_folders(actors water vehicles characters world prediction)
target_sources(crumple_sim PRIVATE $<TARGET_OBJECTS:crumple_physics>)
target_link_libraries(crumple_sim PRIVATE ${FIXMATH_LIBRARY} hwy::hwy Threads::Threads)

if(CRUMPLE_SANITIZERS)
  # Those presets optimise nothing else, to build quickly, but the simulation would be too slow to test.
  target_compile_options(crumple_physics PRIVATE -O1)
  target_compile_options(crumple_sim PRIVATE -O1)
else()
  # Most of a tick is spent here, where the small vector operations are worth inlining everywhere.
  target_compile_options(crumple_physics PRIVATE $<$<CONFIG:Release>:-O3>)
endif()
