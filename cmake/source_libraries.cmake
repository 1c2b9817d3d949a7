# The targets of system_libraries.cmake for any toolchain, linked statically. CRUMPLE_LIBRARY_SOURCES has Debian's source
# packages (see scripts/portable.py), and the libraries that are only headers come from its binary ones.
enable_language(C)

# A cross compiler must not see the rest of /usr/include.
set(headers ${PROJECT_BINARY_DIR}/library_headers)
file(MAKE_DIRECTORY ${headers})
foreach(name asio fast_float flatbuffers fmt glm nlohmann toml++ utf8 xxhash.h)
  file(CREATE_LINK /usr/include/${name} ${headers}/${name} SYMBOLIC)
endforeach()
set(ASIO_INCLUDE_DIR ${headers})

function(crumple_header_library name)
  add_library(${name} INTERFACE IMPORTED)
  set_target_properties(${name} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES ${headers} INTERFACE_COMPILE_DEFINITIONS "${ARGN}")
endfunction()

crumple_header_library(flatbuffers::flatbuffers)
crumple_header_library(fmt::fmt FMT_HEADER_ONLY)
crumple_header_library(glm::glm)
crumple_header_library(nlohmann_json::nlohmann_json)
crumple_header_library(PkgConfig::tomlplusplus)
crumple_header_library(PkgConfig::xxhash XXH_INLINE_ALL)
# Nothing that is built this way reads a compressed model.
crumple_header_library(draco::draco CRUMPLE_WITHOUT_DRACO)
crumple_header_library(meshoptimizer::meshoptimizer CRUMPLE_WITHOUT_MESHOPT)

# `folder` has the public headers, and the patterns that follow are relative to it.
function(crumple_source_library name folder)
  list(TRANSFORM ARGN PREPEND ${CRUMPLE_LIBRARY_SOURCES}/${folder}/)
  file(GLOB_RECURSE sources ${ARGN})
  # That folder has the files as they were before Debian patched them.
  list(FILTER sources EXCLUDE REGEX "/\\.pc/")
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(${name} SYSTEM PUBLIC ${CRUMPLE_LIBRARY_SOURCES}/${folder})
  target_compile_options(${name} PRIVATE -w)
endfunction()

crumple_source_library(fixmath libfixmath libfixmath/fix16.c libfixmath/fix16_sqrt.c)
set(FIXMATH_LIBRARY fixmath)

crumple_source_library(hwy highway hwy/targets.cc hwy/per_target.cc)
target_compile_definitions(hwy PUBLIC HWY_STATIC_DEFINE)
add_library(hwy::hwy ALIAS hwy)

crumple_source_library(zstd libzstd/lib common/*.c compress/*.c decompress/*.c)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
set(ZSTD_LIBRARY zstd)

# For the terrain of a built-in scene.
crumple_source_library(zlib zlib adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)
crumple_source_library(png libpng1.6 png.c pngerror.c pngget.c pngmem.c pngr*.c pngset.c pngtrans.c pngw*.c)
configure_file(${CRUMPLE_LIBRARY_SOURCES}/libpng1.6/scripts/pnglibconf.h.prebuilt ${headers}/pnglibconf.h COPYONLY)
target_include_directories(png SYSTEM PUBLIC ${headers})
target_compile_definitions(png PRIVATE PNG_ARM_NEON_OPT=0)
target_link_libraries(png PRIVATE zlib)
add_library(PkgConfig::png ALIAS png)

# As libsodium's own Visual Studio projects build it: every file, with the portable C of each primitive.
crumple_source_library(sodium libsodium/src/libsodium *.c)
set(sodium_root ${CRUMPLE_LIBRARY_SOURCES}/libsodium)
configure_file(${sodium_root}/builds/msvc/version.h ${headers}/sodium/version.h COPYONLY)
target_include_directories(sodium SYSTEM
  PUBLIC ${sodium_root}/src/libsodium/include ${headers} ${sodium_root}/src/libsodium/include/sodium
  PRIVATE ${headers}/sodium)
target_compile_definitions(sodium PUBLIC SODIUM_STATIC PRIVATE CONFIGURED $<$<NOT:$<BOOL:${WIN32}>>:_GNU_SOURCE HAVE_PTHREAD>)
target_compile_options(sodium PRIVATE -fno-strict-aliasing -fno-strict-overflow)
add_library(PkgConfig::sodium ALIAS sodium)
