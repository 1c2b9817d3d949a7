find_package(Python3 REQUIRED COMPONENTS Interpreter)
set(check_binary ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/check_sim_binary.py)

add_test(NAME Purity.SourcesKeepToTheirLayers COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/check_layers.py)

# Instrumented code is several times as long to read, and shows nothing more.
if(NOT CRUMPLE_SANITIZERS)
  add_test(NAME Purity.TheSimulationIsIntegerOnly COMMAND ${check_binary} $<TARGET_FILE:crumple_sim>)

  add_library(impure_sample STATIC impure_sample.cpp)
  add_test(NAME Purity.TheCheckFindsFloatsAndCachedTrigonometry COMMAND ${check_binary} $<TARGET_FILE:impure_sample>)
  set_tests_properties(Purity.TheCheckFindsFloatsAndCachedTrigonometry PROPERTIES
    PASS_REGULAR_EXPRESSION "calls fix16_sin.*mul[a-z]* in .*scaled_sine")
endif()
