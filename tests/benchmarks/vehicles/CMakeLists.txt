if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(vehicle_benchmark main.cpp)
crumple_configure_target(vehicle_benchmark)
crumple_optimise_lightly(vehicle_benchmark)
target_link_libraries(vehicle_benchmark PRIVATE crumple_content)
