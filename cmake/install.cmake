# What `cmake --install` and CPack deliver, beyond the client library (client/shared_library.cmake).

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A project that takes Crumple through FetchContent gets the names that find_package gives.
add_library(Crumple::client ALIAS crumple_client_shared)
add_library(Crumple::server ALIAS crumple_server)
foreach(library crumple_client crumple_client_shared crumple_server)
  # CMake refuses a C++ feature in a project that has enabled only C.
  target_compile_features(${library} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
endforeach()

install(TARGETS crumple COMPONENT server)
install(FILES deploy/systemd/crumple.service DESTINATION lib/systemd/system COMPONENT server)
# The manual and what it says to copy, laid out as in a checkout, so that its paths and links hold there too.
set(shared ${CMAKE_INSTALL_DATADIR}/crumple)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${shared} COMPONENT server)
install(DIRECTORY deploy docs examples DESTINATION ${shared} USE_SOURCE_PERMISSIONS COMPONENT server)
install(DIRECTORY content/built_in DESTINATION ${shared}/content COMPONENT server REGEX "\\.(cmake|cpp|h)$" EXCLUDE)
install(DIRECTORY client/csharp DESTINATION ${shared}/client COMPONENT server REGEX "/(bin|obj)$" EXCLUDE)
install(DIRECTORY include/crumple DESTINATION ${shared}/include COMPONENT server)
install(FILES protocol/schemas/crumple.fbs DESTINATION ${shared}/protocol/schemas COMPONENT server)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/crumple RENAME copyright COMPONENT server)
# The browser client and its npm package, if `./dev web` has built them by the time of installing.
cmake_path(GET PROJECT_BINARY_DIR PARENT_PATH builds)
install(CODE "
  file(GLOB web [[${builds}/web/play]] [[${builds}/web/*.tgz]])
  if(web)
    file(INSTALL \${web} DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${shared}/web\")
  endif()" COMPONENT server)
if(TARGET crumple-viewer)
  install(TARGETS crumple-viewer COMPONENT viewer)
endif()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Crumple)
configure_package_config_file(cmake/CrumpleConfig.cmake.in CrumpleConfig.cmake
  INSTALL_DESTINATION ${config_folder} PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(CrumpleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS crumple_server crumple_content crumple_host COMPONENT server_library)
install(FILES ${PROJECT_BINARY_DIR}/CrumpleConfig.cmake ${PROJECT_BINARY_DIR}/CrumpleConfigVersion.cmake
  DESTINATION ${config_folder} COMPONENT client)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# Three packages, so that a server needs no graphics library and no compiler.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Crumple authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_SERVER_PACKAGE_NAME crumple)
set(CPACK_DEBIAN_VIEWER_PACKAGE_NAME crumple-viewer)
set(CPACK_DEBIAN_VIEWER_PACKAGE_DEPENDS "crumple (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEV_PACKAGE_NAME libcrumple-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "libcurl4-openssl-dev, libdraco-dev, libfixmath-dev, libflatbuffers-dev, libfmt-dev, \
libhwy-dev, liblua5.4-dev, libmeshoptimizer-dev, libpng-dev, libsodium-dev, libtomlplusplus-dev, libxxhash-dev, libzstd-dev, prometheus-cpp-dev")
set(CPACK_COMPONENT_CLIENT_GROUP dev)
set(CPACK_COMPONENT_SERVER_LIBRARY_GROUP dev)
include(CPack)
