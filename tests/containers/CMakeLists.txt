# The probe runs in a root without libraries, and a sanitizer's own syscalls would not get through.
add_executable(container_probe probe.c)
set_target_properties(container_probe PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -static)
target_link_libraries(container_probe PRIVATE scbpf_warnings)

add_executable(container_resolve resolve.c)
target_link_libraries(container_resolve PRIVATE scbpf_fixtures scbpf_warnings)
set_target_properties(container_probe container_resolve PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

function(add_bench_command name script)
  configure_file(bench.sh.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name} @ONLY)
endfunction()
add_bench_command(scbpf-bench-containers bench.py)
add_bench_command(scbpf-bench-drop-in bench_drop_in.py)

scbpf_python_test(annotate)
foreach(name run probe cases bubblewrap crun runc container_bench)
  scbpf_python_test(${name} LABELS kernel)
endforeach()

# The system's programs cannot load a library that was built with sanitizers, or for musl.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h SCBPF_HAS_GLIBC)
if(SCBPF_HAS_GLIBC AND NOT SCBPF_SANITIZE)
  foreach(name drop_in_runtimes drop_in_programs drop_in_bench stock_filters stock_remedies
      preview)
    scbpf_python_test(${name} LABELS kernel)
  endforeach()
endif()
scbpf_python_test(drift_crun LABELS kernel)
scbpf_python_test(drift_runc LABELS kernel)
scbpf_python_test(reception_crun LABELS kernel)
scbpf_python_test(reception_runc LABELS kernel)
scbpf_python_test(reception_podman LABELS kernel)
scbpf_python_test(fix_corpus LABELS kernel)
scbpf_python_test(audit_remedies LABELS kernel)

add_executable(container_exit exit.c)
set_target_properties(container_exit PROPERTIES COMPILE_OPTIONS ""
  LINK_OPTIONS "-static;LINKER:--entry=exit_at_once;LINKER:--defsym=main=exit_at_once"
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(container_spin spin.c)
set_target_properties(container_spin PROPERTIES COMPILE_OPTIONS ""
  LINK_OPTIONS "-static;LINKER:--entry=spin;LINKER:--defsym=main=spin"
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(container_subject subject.c)
target_link_libraries(container_subject PRIVATE Threads::Threads scbpf_warnings)
set_target_properties(container_subject PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS -static
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
foreach(name record record_listen record_servers denials)
  scbpf_python_test(${name} LABELS kernel)
endforeach()
