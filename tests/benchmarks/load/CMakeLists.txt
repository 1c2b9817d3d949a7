if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(load_benchmark main.cpp)
crumple_configure_target(load_benchmark)
crumple_optimise_lightly(load_benchmark)
target_link_libraries(load_benchmark PRIVATE crumple_content)
