if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(stream_benchmark stream_benchmark.cpp)
crumple_configure_target(stream_benchmark)
crumple_optimise_lightly(stream_benchmark)
target_link_libraries(stream_benchmark PRIVATE crumple_server crumple_client)
