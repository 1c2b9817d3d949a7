if(CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(character_benchmark main.cpp)
crumple_configure_target(character_benchmark)
crumple_optimise_lightly(character_benchmark)
target_link_libraries(character_benchmark PRIVATE crumple_content)
