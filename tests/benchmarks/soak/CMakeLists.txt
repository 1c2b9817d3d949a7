if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(soak_benchmark main.cpp)
crumple_configure_target(soak_benchmark)
crumple_optimise_lightly(soak_benchmark)
target_link_libraries(soak_benchmark PRIVATE crumple_server crumple_client)
