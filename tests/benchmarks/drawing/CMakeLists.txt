if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(drawing_benchmark drawing_benchmark.cpp)
crumple_configure_target(drawing_benchmark)
crumple_optimise_lightly(drawing_benchmark)
target_link_libraries(drawing_benchmark PRIVATE crumple_server crumple_client)
