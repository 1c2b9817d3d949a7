crumple_add_tests(client_tests THREADED FOLDERS drawing effects playback LIBRARIES crumple_server crumple_client)
target_sources(client_tests PRIVATE ../support/allocations.cpp ../support/random_scene.cpp)
target_compile_definitions(client_tests PRIVATE
  CRUMPLE_PROGRAM="$<TARGET_FILE:crumple>" CRUMPLE_C_EXAMPLE="$<TARGET_FILE:drive_example>")
add_dependencies(client_tests crumple drive_example)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME SharedLibrary.ExportsThePublicApiAndNothingElse
  COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/check_exports.py
          $<TARGET_FILE:crumple_client> $<TARGET_FILE:crumple_client_shared> $<TARGET_FILE:crumple_host>)
add_test(NAME CHeaders.AreLaidOutAsTheBindingsTakeThem
  COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/check_c_layouts.py)
add_test(NAME CSharp.IsMadeFromTheHeadersAsTheyAre
  COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/generate_csharp.py --check)
