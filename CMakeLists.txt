cmake_minimum_required(VERSION 3.18)
project(xlabuild VERSION 0.1.0 DESCRIPTION "Build, check and publish prebuilt XLA archives" LANGUAGES C)

option(BUILD_TESTING "Build the unit tests, which need cmocka" OFF)
option(XLABUILD_WERROR "Treat warnings as errors" OFF)
option(XLABUILD_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(XLABUILD_STATIC "Link a program that needs no library beyond the system's own" OFF)
option(XLABUILD_FUZZ "Build the libFuzzer targets, which need clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE _FILE_OFFSET_BITS=64 XLABUILD_VERSION="${PROJECT_VERSION}")
# The default recipe is builds/xla-<DEFAULT_XLA_VERSION>.json. The help's examples name it, and one other.
add_compile_definitions(DEFAULT_XLA_VERSION="0.10.0" OTHER_XLA_VERSION="0.9.1")
add_compile_options(
  -Wall -Wextra -Wshadow -Wformat=2 -Wvla -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes
  -Wno-missing-field-initializers $<$<C_COMPILER_ID:GNU>:-Wjump-misses-init> $<$<BOOL:${XLABUILD_WERROR}>:-Werror>)
if(XLABUILD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(XLABUILD_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libcurl jansson libarchive libcrypto libzstd zlib)
# libdeflate has had a pkg-config file only since 1.9.
find_path(DEFLATE_INCLUDE libdeflate.h REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)

file(GLOB_RECURSE embedded RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS
  builds/demo/* builds/data/* dockerfiles/* extension/* patches/* src/*.bzl src/*.json src/*.sh src/cli/shells/*)
file(GLOB recipes RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS builds/*.json)
list(APPEND embedded ${recipes})
list(SORT embedded)
file(CONFIGURE OUTPUT embedded.list CONTENT "${embedded}")
add_custom_command(
  OUTPUT embedded_files.c
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS cmake/embed.cmake ${PROJECT_BINARY_DIR}/embedded.list ${embedded}
  VERBATIM)

file(GLOB sources CONFIGURE_DEPENDS src/*/*.c src/cli/commands/*.c)
add_library(xlabuild_core STATIC ${sources} embedded_files.c)
target_include_directories(xlabuild_core PUBLIC src)
target_include_directories(xlabuild_core SYSTEM PUBLIC ${DEFLATE_INCLUDE})
target_link_libraries(xlabuild_core PUBLIC PkgConfig::LIBRARIES ${DEFLATE_LIBRARY} Iconv::Iconv Threads::Threads)
# For its demangler. By SONAME, because the plain name comes only with a C++ compiler.
target_link_libraries(xlabuild_core PUBLIC $<IF:$<PLATFORM_ID:Darwin>,-lc++,-l:libstdc++.so.6>)
# ISA-L is optional: it inflates twice as fast as zlib. Debian has no static library of it.
pkg_check_modules(ISAL IMPORTED_TARGET libisal)
if(ISAL_FOUND AND NOT XLABUILD_STATIC)
  target_link_libraries(xlabuild_core PUBLIC PkgConfig::ISAL)
  set_source_files_properties(src/archive/inflater.c PROPERTIES COMPILE_DEFINITIONS HAVE_ISAL)
  set_source_files_properties(src/cli/version.c PROPERTIES COMPILE_DEFINITIONS ISAL_VERSION_TEXT="${ISAL_VERSION}")
endif()

add_executable(xlabuild src/main.c)
target_link_libraries(xlabuild PRIVATE xlabuild_core)
if(XLABUILD_STATIC)
  include(cmake/static.cmake)
endif()
include(cmake/install.cmake)

if(BUILD_TESTING OR XLABUILD_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
