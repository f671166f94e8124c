# libseccomp's ABI over the core. It has a folder of its own, where nothing finds it unasked.
add_library(scbpf_seccomp_objects OBJECT
  listing.c notify.c since_2_6.c transaction.c filter.c kernel.c names.c policy.c program.c rules.c)
set_target_properties(scbpf_seccomp_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(scbpf_seccomp_objects PRIVATE ..)
target_link_libraries(scbpf_seccomp_objects PRIVATE scbpf_core_objects scbpf_warnings)

# Every compile reads the arguments' widths, so they lie beside the other data that it reads.
set(objects $<TARGET_OBJECTS:scbpf_seccomp_objects> $<TARGET_OBJECTS:scbpf_core_objects>
  $<FILTER:$<TARGET_OBJECTS:scbpf_table>,INCLUDE,argument_table>
  $<FILTER:$<TARGET_OBJECTS:scbpf_table>,EXCLUDE,argument_table>)
add_library(scbpf_seccomp SHARED ${objects})
add_library(scbpf_seccomp_static STATIC ${objects})
set(folder ${PROJECT_BINARY_DIR}/lib/scbpf-seccomp)
set_target_properties(scbpf_seccomp scbpf_seccomp_static PROPERTIES
  OUTPUT_NAME seccomp LIBRARY_OUTPUT_DIRECTORY ${folder} ARCHIVE_OUTPUT_DIRECTORY ${folder})
set_target_properties(scbpf_seccomp PROPERTIES SOVERSION 2)
# libseccomp's symbols have no versions, so these have none.
target_link_options(scbpf_seccomp PRIVATE
  LINKER:-z,relro,-z,now LINKER:-Bsymbolic-functions LINKER:--as-needed LINKER:--gc-sections)
# It has no constructors. Without the empty ones, a process that makes no filter touches none of its code.
if(NOT SCBPF_SANITIZE)
  target_link_options(scbpf_seccomp PRIVATE -nostartfiles)
endif()
