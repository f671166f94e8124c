add_library(store_support OBJECT stores.c)
target_link_libraries(store_support PRIVATE scbpf_harness PkgConfig::DEPS)

# store_test(NAME [WRAP ...] [LABELS ...] [SOURCES ...]). The linker sends the library's calls of
# each WRAP function to the suite's __wrap_ function.
function(store_test name)
  cmake_parse_arguments(arg "" "" "WRAP;LABELS;SOURCES" ${ARGN})
  scbpf_check_test(${name} INTERNAL LABELS ${arg_LABELS} SOURCES ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE store_support)
  list(TRANSFORM arg_WRAP PREPEND LINKER:--wrap=)
  target_link_options(test_${name} PRIVATE ${arg_WRAP})
endfunction()

store_test(damage)
store_test(trust)
store_test(hashing WRAP scb_hash time)
store_test(resources)
store_test(concurrency WRAP flock nanosleep LABELS kernel)
store_test(namespaces WRAP fstatvfs fstatvfs64 LABELS kernel)
target_compile_definitions(test_namespaces PRIVATE
  BUILT_IN_SYSTEM_DIR="${SCBPF_SYSTEM_DIR}" BUILT_IN_CACHE_DIR="${SCBPF_CACHE_DIR}")
store_test(templates)
target_compile_definitions(test_templates PRIVATE CORPUS_DIR="${SCBPF_CORPUS}")
# Its own copy of the arena makes each allocation a malloc, so that each can fail.
store_test(allocation WRAP malloc calloc free SOURCES ${PROJECT_SOURCE_DIR}/lib/core/base/arena.c)
target_compile_definitions(test_allocation PRIVATE ARENA_CHUNK_SIZE=0)
store_test(audit_allocation WRAP malloc calloc free)

scbpf_python_test(warm)
scbpf_python_test(cache)
scbpf_python_test(store_format)
scbpf_python_test(system_mounts LABELS kernel)
scbpf_python_test(space LABELS kernel)
scbpf_python_test(node_update LABELS kernel)
scbpf_python_test(cross_store)
scbpf_python_test(foreign_lmdb)

# The suites that ctest runs at a reduced size, at their full size.
add_custom_target(campaign USES_TERMINAL
  COMMAND ${CMAKE_COMMAND} -E env SCBPF_CAMPAIGN=1 $<TARGET_FILE:test_damage>
  COMMAND ${CMAKE_COMMAND} -E env SCBPF_CAMPAIGN=1 $<TARGET_FILE:test_concurrency>)
