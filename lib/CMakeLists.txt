add_library(scbpf_objects OBJECT
  # What a hit runs comes first, so that it lies on few pages.
  compile.c context.c filter.c load.c
  base/arena.c base/codec.c base/file.c base/report.c base/text.c
  store/directory.c store/hash.c store/key.c store/record.c store/seal.c store/session.c
  store/shard.c engine/libseccomp.c
  names/abi.c names/capabilities.c names/errnos.c names/syscalls.c names/verdict.c
  policy/encode.c policy/order.c policy/policy.c policy/rule.c policy/rulebook.c
  profile/target.c profile/builder.c profile/read_structs.c
  profile/document.c profile/json.c profile/json_parse.c profile/kubernetes.c
  profile/read_json.c profile/template.c
  engine/checked.c engine/compare.c engine/cost.c engine/offer.c engine/tree.c engine/whole.c engine/direct.c engine/engine.c engine/verbatim.c
  graph/bodies.c graph/cut.c graph/dispatch.c graph/graph.c graph/lower.c
  emit/assembler.c emit/emit.c emit/plan.c
  proof/bdd.c proof/chain.c proof/conditions.c proof/machine.c proof/meaning.c proof/prove.c
  proof/sweep.c bpf/validate.c
  inspect/explain.c inspect/lint.c inspect/programs.c inspect/syscalls.c
  store/item.c store/lock.c store/manage.c store/space.c store/warm.c)
set_target_properties(scbpf_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(scbpf_objects
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(scbpf_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_compile_definitions(scbpf_objects PRIVATE
  BUILT_IN_SYSTEM_DIR="${SCBPF_SYSTEM_DIR}" BUILT_IN_CACHE_DIR="${SCBPF_CACHE_DIR}")
if(SCBPF_SANITIZE)
  target_compile_definitions(scbpf_objects PRIVATE ARENA_CHUNK_SIZE=0)
endif()
target_link_libraries(scbpf_objects PUBLIC scbpf_table PkgConfig::DEPS PRIVATE scbpf_warnings)

set(objects $<TARGET_OBJECTS:scbpf_table> $<TARGET_OBJECTS:scbpf_objects>)
add_library(scbpf SHARED ${objects})
add_library(scbpf_static STATIC ${objects})
foreach(library scbpf scbpf_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME scbpf)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE $<BUILD_INTERFACE:PkgConfig::DEPS>)
endforeach()

set(map ${CMAKE_CURRENT_SOURCE_DIR}/scbpf.map)
set_target_properties(scbpf PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${map})
# Binding now keeps the dynamic linker out of scbpf_load, which runs between fork and exec.
target_link_options(scbpf PRIVATE
  LINKER:--version-script=${map} LINKER:-z,relro,-z,now LINKER:-Bsymbolic-functions LINKER:--as-needed)

install(TARGETS scbpf EXPORT scbpf-shared LIBRARY COMPONENT library NAMELINK_COMPONENT development)
install(TARGETS scbpf_static EXPORT scbpf-static ARCHIVE COMPONENT development)
install(FILES ${PROJECT_SOURCE_DIR}/include/scbpf.h TYPE INCLUDE COMPONENT development)
