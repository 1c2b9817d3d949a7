find_library(FIXMATH_LIBRARY libfixmath REQUIRED)
find_package(hwy REQUIRED)

crumple_add_library(crumple_sim)
target_link_libraries(crumple_sim PRIVATE ${FIXMATH_LIBRARY} hwy::hwy Threads::Threads)
