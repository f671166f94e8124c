find_program(GPERF gperf REQUIRED)
find_program(AWK awk REQUIRED)

set(table ${CMAKE_CURRENT_SOURCE_DIR}/syscalls.csv)
set(inputs ${table} ${CMAKE_CURRENT_SOURCE_DIR}/pseudo.csv)
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generate.awk)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})

# The table's digest is its version, and part of every key.
file(SHA256 ${table} digest)
string(SUBSTRING ${digest} 0 12 table_version)

function(generate file output)
  add_custom_command(OUTPUT ${file}
    COMMAND ${AWK} -v output=${output} -v version=${table_version} -f ${generator} ${inputs} > ${file}
    DEPENDS ${inputs} ${generator} VERBATIM)
endfunction()

generate(syscall_table.h header)
generate(syscall_table.c tables)
generate(pseudo_numbers.c pseudo)
set(sources syscall_table.h pseudo_numbers.c syscall_table.c)

file(STRINGS ${table} heading REGEX "^name,")
string(REPLACE "," ";" columns ${heading})
list(POP_FRONT columns)
foreach(column ${columns})
  generate(hash_${column}.gperf ${column})
  add_custom_command(OUTPUT hash_${column}.c
    COMMAND ${GPERF} --multiple-iterations=4 --output-file=hash_${column}.c hash_${column}.gperf
    DEPENDS hash_${column}.gperf VERBATIM)
  # The build's own hash goes next to the data that every compilation reads.
  if(column STREQUAL CMAKE_SYSTEM_PROCESSOR)
    list(PREPEND sources hash_${column}.c)
  else()
    list(APPEND sources hash_${column}.c)
  endif()
endforeach()

# The widths of arguments decide what a filter does, so keys have this table's digest too.
set(arguments ${CMAKE_CURRENT_SOURCE_DIR}/arguments.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arguments})
file(SHA256 ${arguments} digest)
string(SUBSTRING ${digest} 0 12 arguments_version)
configure_file(argument_table.h.in argument_table.h @ONLY)
add_custom_command(OUTPUT argument_table.c
  COMMAND ${AWK} -f ${CMAKE_CURRENT_SOURCE_DIR}/arguments.awk ${table} ${arguments} > argument_table.c
  DEPENDS ${table} ${arguments} arguments.awk VERBATIM)
# Last, so that it lies behind the data that every compilation reads.
list(APPEND sources argument_table.c)

add_library(scbpf_table OBJECT ${sources})
target_include_directories(scbpf_table PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(scbpf_table PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
