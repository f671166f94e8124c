# The compiler itself, which needs the C library alone. Its include path does not reach lib/.
add_library(scbpf_core_objects OBJECT
  # What a hit runs comes first, so that it lies on few pages.
  base/arena.c base/codec.c base/file.c base/report.c base/sort.c base/text.c bpf/load.c
  names/abi.c names/capabilities.c names/errnos.c names/syscalls.c names/verdict.c
  profile/builder.c profile/read_structs.c
  policy/encode.c policy/order.c policy/policy.c policy/rule.c policy/rulebook.c
  compiler/direct.c
  graph/bodies.c graph/cut.c graph/dispatch.c graph/graph.c graph/lower.c graph/stages.c
  emit/assembler.c emit/emit.c emit/plan.c
  bpf/validate.c
  proof/bdd.c proof/chain.c proof/conditions.c proof/machine.c proof/meaning.c proof/prove.c
  proof/covered.c proof/readings.c proof/sweep.c
  names/arguments.c policy/narrow.c policy/sharing.c)
set_target_properties(scbpf_core_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(scbpf_core_objects
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
# The drop-in leaves out the functions that it does not call, and so has fewer pages to map.
target_compile_options(scbpf_core_objects PRIVATE -ffunction-sections)
if(SCBPF_SANITIZE)
  target_compile_definitions(scbpf_core_objects PRIVATE ARENA_CHUNK_SIZE=0)
endif()
target_link_libraries(scbpf_core_objects PUBLIC scbpf_table PRIVATE scbpf_warnings)

# Nothing installs this. Linking it shows that the core leaves no symbol to another library.
add_library(scbpf_core SHARED $<TARGET_OBJECTS:scbpf_core_objects> $<TARGET_OBJECTS:scbpf_table>)
if(NOT SCBPF_SANITIZE)
  target_link_options(scbpf_core PRIVATE LINKER:--no-undefined)
endif()
