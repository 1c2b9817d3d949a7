find_package(fmt REQUIRED)

crumple_add_library(crumple_client)
target_link_libraries(crumple_client PUBLIC crumple_protocol PRIVATE fmt::fmt)
