# The heap's meter stands in front of glibc's allocator.
include(CheckFunctionExists)
check_function_exists(__libc_malloc HAVE_GLIBC_ALLOCATOR)
if(SCBPF_SANITIZE OR CMAKE_CROSSCOMPILING OR NOT HAVE_GLIBC_ALLOCATOR)
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Bound `now`, a probe charges no contender for the dynamic linker's look-ups.
function(add_probe name meter binding)
  add_executable(probe_${name} probe.c ${meter})
  target_link_libraries(probe_${name} PRIVATE scbpf scbpf_fixtures scbpf_warnings)
  target_link_options(probe_${name} PRIVATE LINKER:-z,${binding})
endfunction()

add_probe(heap meter_heap.c now)
add_probe(time meter_time.c now)
add_probe(lazy meter_time.c lazy)
add_probe(cpu meter_time.c now)
target_compile_definitions(probe_cpu PRIVATE METER_CLOCK=CLOCK_THREAD_CPUTIME_ID)

add_executable(peak peak.c)
target_link_libraries(peak PRIVATE scbpf_warnings)

add_executable(calls calls.c)
target_link_libraries(calls PRIVATE scbpf_warnings)

function(add_empty_program name)
  add_executable(start_${name} empty.c)
  target_link_options(start_${name} PRIVATE LINKER:--no-as-needed)
  target_link_libraries(start_${name} PRIVATE ${ARGN})
endfunction()

add_empty_program(bare)
add_empty_program(libseccomp ${pkgcfg_lib_DEPS_seccomp})
add_empty_program(shared scbpf)

find_library(LMDB_ARCHIVE liblmdb.a)
find_library(JSON_ARCHIVE libjson-c.a)
if(LMDB_ARCHIVE AND JSON_ARCHIVE)
  add_empty_program(static -Wl,--undefined=scbpf_compile_json $<TARGET_FILE:scbpf_static>
    ${LMDB_ARCHIVE} ${JSON_ARCHIVE} ${pkgcfg_lib_DEPS_seccomp} Threads::Threads)
  add_dependencies(start_static scbpf_static)
endif()

scbpf_python_test(bench LABELS kernel)
