if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(fracture_benchmark main.cpp)
crumple_configure_target(fracture_benchmark)
crumple_optimise_lightly(fracture_benchmark)
target_link_libraries(fracture_benchmark PRIVATE crumple_content)
