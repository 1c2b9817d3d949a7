pkg_check_modules(BULLET IMPORTED_TARGET bullet)
if(BULLET_FOUND)
  crumple_add_benchmark(rigid_body_benchmark crumple_sim fmt::fmt PkgConfig::BULLET)
endif()
