if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(breakable_benchmark main.cpp)
crumple_configure_target(breakable_benchmark)
crumple_optimise_lightly(breakable_benchmark)
target_link_libraries(breakable_benchmark PRIVATE crumple_content)
