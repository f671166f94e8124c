cmake_minimum_required(VERSION 3.20)

file(STRINGS include/scbpf.h version_line REGEX "^#define SCBPF_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(scbpf VERSION ${version} LANGUAGES C
  DESCRIPTION "Compiles OCI seccomp profiles to proved BPF filters, and caches them")

include(GNUInstallDirs)
option(BUILD_TESTING "Build the tests and the benchmark" ON)
option(SCBPF_DROP_IN_ONLY "Build only the drop-in libseccomp, which needs no other library" OFF)
option(SCBPF_WERROR "Treat compiler warnings as errors" OFF)
set(SCBPF_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(SCBPF_SYSTEM_DIR /usr/lib/scbpf CACHE STRING "The built-in read-only system store")
set(SCBPF_CACHE_DIR /var/cache/scbpf CACHE STRING "The built-in cache of root")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
if(SCBPF_SANITIZE)
  add_compile_options(-fsanitize=${SCBPF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SCBPF_SANITIZE})
endif()

add_library(scbpf_warnings INTERFACE)
target_compile_options(scbpf_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wformat=2 -Wundef -Wvla
  -Wmissing-prototypes -Wstrict-prototypes -Wwrite-strings $<$<BOOL:${SCBPF_WERROR}>:-Werror>)

if(SCBPF_DROP_IN_ONLY)
  add_subdirectory(gperf)
  add_subdirectory(lib/core)
  add_subdirectory(lib/dropin)
  include(pkgconfig/drop-in.cmake)
  include(pkgconfig/cpack.cmake)
  return()
endif()

find_package(PkgConfig REQUIRED)
set(SCBPF_REQUIRES "libseccomp>=2.5.0" lmdb "json-c>=0.15")
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET ${SCBPF_REQUIRES})
pkg_check_modules(XXHASH REQUIRED "libxxhash>=0.8.0")

# For the command and the tests, which link the static library.
set(SCBPF_PRIVATE_HEADERS
  ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/lib/core ${PROJECT_BINARY_DIR}/gperf)

add_subdirectory(gperf)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(docs)
add_subdirectory(pkgconfig)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
include(pkgconfig/drop-in.cmake)
include(pkgconfig/tarball.cmake)
include(pkgconfig/cpack.cmake)
