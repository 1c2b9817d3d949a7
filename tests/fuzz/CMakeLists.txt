if(NOT CRUMPLE_SANITIZERS MATCHES address OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

add_executable(fuzzer main.cpp file_targets.cpp model_targets.cpp network_targets.cpp)
crumple_configure_target(fuzzer)
target_link_libraries(fuzzer PRIVATE crumple_client crumple_conformance)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
