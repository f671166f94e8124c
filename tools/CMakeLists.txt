find_package(Threads REQUIRED)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET "yaml-0.1>=0.2.2")

add_executable(scbpf_cli
  main.c calls.c diagnostics.c drift.c edit.c explanation.c files.c handover.c json.c options.c
  output.c printout.c process.c record.c restart.c review.c sarif.c setup.c subject.c terminal.c
  moment.c stale.c thread.c waivers.c
  commands/annotate.c commands/audit.c commands/cache.c commands/check.c commands/compile.c
  commands/diff.c commands/disasm.c commands/explain.c commands/flatten.c
  commands/resolve.c commands/run.c commands/warm.c)
target_sources(scbpf_cli PRIVATE
  diff/changes.c diff/labels.c diff/listing.c diff/phrase.c diff/report.c diff/targets.c diff/when.c)
target_sources(scbpf_cli PRIVATE
  input/bases.c input/choose.c input/directory.c input/entry.c input/load.c input/merge.c
  input/node.c input/origin.c input/parse_yaml.c input/pool.c input/profiles.c input/scalar.c
  input/scan_json.c input/source.c input/strays.c input/table.c input/unwrap.c
  input/write_json.c)
# SARIF describes each code in the manual's words.
set(codes ${CMAKE_CURRENT_SOURCE_DIR}/codes.awk ${PROJECT_SOURCE_DIR}/docs/diagnostics.md)
add_custom_command(OUTPUT codes.inc COMMAND ${AWK} -f ${codes} > codes.inc DEPENDS ${codes} VERBATIM)
target_sources(scbpf_cli PRIVATE codes.inc)
target_include_directories(scbpf_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scbpf_cli PRIVATE
  scbpf PkgConfig::JSON PkgConfig::YAML Threads::Threads scbpf_warnings)
set_target_properties(scbpf_cli PROPERTIES OUTPUT_NAME scbpf)

# Outside /usr the command finds its own library wherever the tree is moved.
if(NOT CMAKE_INSTALL_PREFIX STREQUAL "/usr")
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(scbpf_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
endif()
install(TARGETS scbpf_cli COMPONENT command)

install(FILES completions/scbpf.bash RENAME scbpf
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
install(FILES completions/_scbpf
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT command)
