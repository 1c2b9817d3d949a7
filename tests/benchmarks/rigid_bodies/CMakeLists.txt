pkg_check_modules(BULLET IMPORTED_TARGET bullet)
if(NOT BULLET_FOUND OR CRUMPLE_SANITIZERS)
  return()
endif()

add_executable(rigid_body_benchmark main.cpp scenes.cpp bullet_peer.cpp)
crumple_configure_target(rigid_body_benchmark)
target_link_libraries(rigid_body_benchmark PRIVATE crumple_sim fmt::fmt PkgConfig::BULLET)
