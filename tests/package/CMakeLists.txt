# Libraries built with a sanitizer cannot be linked by a project that has none.
if(CRUMPLE_SANITIZERS)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME Package.InstalledElsewhereItRunsTheDemoAndAnOutsideProjectBuildsTheExamples
  COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/check_package.py --installed ${PROJECT_BINARY_DIR})
