add_subdirectory(core)
add_subdirectory(dropin)

add_library(scbpf_objects OBJECT
  api/audit.c api/flatten.c api/inspect.c api/names.c api/stores.c api/warm.c
  audit/arguments.c audit/audit.c audit/bits.c audit/diagrams.c audit/exposure.c audit/findings.c
  audit/libc.c audit/libc_table.c audit/needs.c audit/routes.c audit/sets.c audit/sibling_table.c
  audit/sibling_values.c audit/siblings.c audit/successors.c audit/summary.c audit/value_table.c
  lint/lint.c lint/syscalls.c lint/widths.c
  explain/constants.c explain/explain.c
  stack/coverage.c stack/run.c stack/stack.c
  diff/alike.c diff/diff.c diff/elsewhere.c diff/factors.c diff/pairs.c diff/terms.c diff/values.c
  store/batch.c store/item.c store/lock.c store/manage.c store/space.c
  engine/checked.c engine/engine.c engine/export.c engine/guard.c engine/verbatim.c
  text/json.c text/node.c text/not_json.c text/source.c text/strings.c
  document/open.c document/read.c document/schema.c document/value.c document/write.c
  resolve/flat.c resolve/resolve.c resolve/template.c
  software/ignored.c software/operator.c software/reception.c software/refused.c)
# What a hit runs is linked first, and the core next, so that it lies on few pages.
add_library(scbpf_hit_objects OBJECT
  api/compile.c api/context.c api/filter.c api/job.c api/load.c engine/libseccomp.c
  store/directory.c store/hash.c store/key.c store/entry.c store/seal.c store/session.c
  store/shard.c software/needs.c software/software.c software/target.c)
foreach(part scbpf_hit_objects scbpf_objects)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
  target_include_directories(${part} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_include_directories(${part} SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
  target_compile_definitions(${part} PRIVATE
    BUILT_IN_SYSTEM_DIR="${SCBPF_SYSTEM_DIR}" BUILT_IN_CACHE_DIR="${SCBPF_CACHE_DIR}")
  target_link_libraries(${part} PRIVATE scbpf_core_objects PkgConfig::DEPS scbpf_warnings)
endforeach()

# The hashes of names go between the core's part of a hit and its compiler.
set(on_a_miss "/(compiler|emit|graph|proof)/|validate|arguments|narrow|sharing")
set(objects $<TARGET_OBJECTS:scbpf_hit_objects>
  $<FILTER:$<TARGET_OBJECTS:scbpf_core_objects>,EXCLUDE,${on_a_miss}>
  $<TARGET_OBJECTS:scbpf_table>
  $<FILTER:$<TARGET_OBJECTS:scbpf_core_objects>,INCLUDE,${on_a_miss}>
  $<TARGET_OBJECTS:scbpf_objects>)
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
