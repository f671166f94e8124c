find_package(Threads REQUIRED)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c)
pkg_check_modules(YAML REQUIRED IMPORTED_TARGET "yaml-0.1>=0.2.2")
pkg_check_modules(DECODERS REQUIRED IMPORTED_TARGET "nettle>=3.5" zlib)

# All but main(), so that a fuzzer can link the readers too.
add_library(scbpf_command STATIC
  cli/json.c cli/memory.c cli/options.c cli/output.c cli/table.c cli/terminal.c
  input/bases.c input/catalog.c input/choose.c input/containers.c input/content.c
  input/directory.c input/files.c input/log.c input/log_audit.c input/log_strace.c
  input/log_tally.c input/merge.c input/origin.c input/parse.c
  input/search.c input/yaml.c input/yaml_scalar.c
  process/handover.c process/moment.c process/process.c process/relay.c process/restart.c
  process/thread.c process/tracer.c
  stock/calls.c stock/faults.c stock/library.c stock/runtime.c stock/stock.c stock/stub.c
  filter/setup.c filter/subject.c
  report/calls.c report/diagnostics.c report/explanation.c report/findings.c report/printout.c
  report/review.c report/sarif.c report/syscalls.c report/waivers.c
  comparison/changes.c comparison/drift.c comparison/labels.c comparison/listing.c
  comparison/phrase.c comparison/report.c comparison/targets.c comparison/when.c
  author/draft.c author/kubernetes.c author/publish.c
  author/adjust.c author/combine.c author/conditions.c author/meaning.c author/separate.c
  author/vet.c author/additions.c author/bits.c author/mend.c author/rewrite.c
  recording/allow_list.c recording/command.c recording/containers.c recording/denials.c
  recording/extend.c recording/recording.c
  bundle/annotation.c bundle/config.c bundle/edit.c
  launcher/fallbacks.c launcher/stamp.c
  node/copy.c node/enosys.c node/preview.c node/running.c node/engines.c node/files.c node/folder.c node/runtimes.c node/status.c node/switch.c
  commands/annotate.c commands/audit.c commands/cache.c commands/check.c commands/compile.c
  commands/diff.c commands/disasm.c commands/explain.c commands/flatten.c commands/merge.c
  commands/fix.c commands/node.c commands/record.c commands/resolve.c
  commands/run.c commands/warm.c)
# SARIF describes each code in the manual's words.
set(codes ${CMAKE_CURRENT_SOURCE_DIR}/report/codes.awk ${PROJECT_SOURCE_DIR}/docs/diagnostics.md)
add_custom_command(OUTPUT codes.inc COMMAND ${AWK} -f ${codes} > codes.inc DEPENDS ${codes} VERBATIM)
target_sources(scbpf_command PRIVATE codes.inc)
target_include_directories(scbpf_command
  PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ${SCBPF_PRIVATE_HEADERS} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scbpf_command PUBLIC scbpf_static PkgConfig::JSON PkgConfig::DEPS
  PRIVATE PkgConfig::YAML PkgConfig::DECODERS Threads::Threads ${CMAKE_DL_LIBS} scbpf_warnings)

# The command finds the launcher and the drop-in from its own place, so the tree can be moved.
file(RELATIVE_PATH bindir_to_libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(SOURCE node/files.c PROPERTY COMPILE_DEFINITIONS BINDIR_TO_LIBDIR="${bindir_to_libdir}")
add_subdirectory(launcher)

add_executable(scbpf_cli main.c)
target_link_libraries(scbpf_cli PRIVATE scbpf_command scbpf_warnings)
set_target_properties(scbpf_cli PROPERTIES OUTPUT_NAME scbpf)
add_dependencies(scbpf_cli scbpf_launcher scbpf_seccomp)
install(TARGETS scbpf_cli COMPONENT command)

install(FILES completions/scbpf.bash RENAME scbpf
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
install(FILES completions/_scbpf
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions COMPONENT command)
