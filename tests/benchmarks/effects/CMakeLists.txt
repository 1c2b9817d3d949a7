pkg_check_modules(BULLET IMPORTED_TARGET bullet)
if(NOT BULLET_FOUND OR CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(effects_benchmark main.cpp bullet_cloth.cpp ${PROJECT_SOURCE_DIR}/tests/support/allocations.cpp)
crumple_configure_target(effects_benchmark)
target_link_libraries(effects_benchmark PRIVATE crumple_content crumple_client PkgConfig::BULLET)
