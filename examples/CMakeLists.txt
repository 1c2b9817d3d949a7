enable_language(C)

add_executable(drive_example drive.c)
set_target_properties(drive_example PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF)
target_compile_options(drive_example PRIVATE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${CRUMPLE_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(drive_example PRIVATE crumple_client_shared)
if(CRUMPLE_SANITIZERS)
  # The runtime must be that of the compiler that built the library.
  set_target_properties(drive_example PROPERTIES LINKER_LANGUAGE CXX)
endif()

add_subdirectory(hill)
crumple_configure_target(hill_server)
