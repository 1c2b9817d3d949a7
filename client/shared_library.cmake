# libcrumple_client.so, from the objects of the static library. Only what include/crumple declares is exported.

# A class whose members are defined in the library needs its name here. scripts/check_exports.py checks that.
set(exported_classes Changes Client Cloth Effects Playback View)
foreach(class IN LISTS exported_classes)
  string(APPEND exported_members "      crumple::${class}::[a-z]*;\n")
  string(APPEND exported_members "      crumple::${class}::${class}*;\n      crumple::${class}::?${class}*;\n")
endforeach()
set(export_script ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
file(CONFIGURE OUTPUT ${export_script} @ONLY CONTENT "{
  global:
    crumple_*;
    _ZT[ISV]N7crumple10InputErrorE;
    extern \"C++\" {
      crumple::craze*;
      crumple::crease*;
      crumple::deform*;
@exported_members@    };
  local: *;
};
")

crumple_add_shared_library(crumple_client_shared crumple_client ${export_script})
set_target_properties(crumple_client_shared PROPERTIES OUTPUT_NAME crumple_client)

include(GNUInstallDirs)
file(RELATIVE_PATH prefix_from_pkg_config ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(CONFIGURE OUTPUT crumple_client.pc @ONLY CONTENT [[
prefix=${pcfiledir}/@prefix_from_pkg_config@

Name: crumple_client
Description: The client of @PROJECT_NAME@
Version: @PROJECT_VERSION@
Cflags: -I${prefix}/@CMAKE_INSTALL_INCLUDEDIR@
Libs: -L${prefix}/@CMAKE_INSTALL_LIBDIR@ -lcrumple_client
Libs.private: -lcrumple_protocol -lcrumple_sim -llibfixmath -lhwy -lflatbuffers -lfmt -lsodium -lxxhash -lzstd -lstdc++ -lm
]])
install(TARGETS crumple_client_shared crumple_client crumple_protocol crumple_sim COMPONENT client)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/crumple TYPE INCLUDE COMPONENT client)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/crumple_client.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT client)
