# scbpf(1) is cli.md; scbpf(3) is api.md and the header.
find_program(LOWDOWN lowdown)
if(NOT LOWDOWN)
  message(WARNING "lowdown was not found, so no manual pages are built or installed")
  return()
endif()

function(manual_page section volume summary component) # then the Markdown files
  set(page ${CMAKE_CURRENT_BINARY_DIR}/man${section}/scbpf.${section})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man${section})
  set(source scbpf.${section}.md)
  set(prepare ${CMAKE_CURRENT_SOURCE_DIR}/manual.awk)
  add_custom_command(OUTPUT ${page}
    COMMAND ${AWK} -v summary=${summary} -f ${prepare} ${ARGN} > ${source}
    COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-intraemph
      -M title=SCBPF -M section=${section}
      -M "source=scbpf ${PROJECT_VERSION}" -M volume=${volume} -o ${page} ${source}
    COMMAND sed -i -f ${CMAKE_CURRENT_SOURCE_DIR}/manual.sed ${page}
    DEPENDS ${ARGN} ${prepare} manual.sed VERBATIM)
  add_custom_target(scbpf_man${section} ALL DEPENDS ${page})
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man${section} TYPE MAN COMPONENT ${component})
endfunction()

set(header ${PROJECT_SOURCE_DIR}/include/scbpf.h)
set(reference ${CMAKE_CURRENT_BINARY_DIR}/header.md)
add_custom_command(OUTPUT ${reference}
  COMMAND ${AWK} -f ${CMAKE_CURRENT_SOURCE_DIR}/header.awk ${header} > header.md
  DEPENDS ${header} header.awk VERBATIM)

manual_page(1 "User Commands" "compile, cache and inspect seccomp filters" command
  ${CMAKE_CURRENT_SOURCE_DIR}/cli.md)
manual_page(3 "Library Functions" "compile, cache and load seccomp filters" development
  ${CMAKE_CURRENT_SOURCE_DIR}/api.md ${reference})

# So that `man scbpf_compile` works.
set(map ${PROJECT_SOURCE_DIR}/lib/scbpf.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${map})
file(READ ${map} exports)
string(REGEX MATCHALL "scbpf_[a-z0-9_]+" functions "${exports}")
foreach(function ${functions})
  file(CONFIGURE OUTPUT man3/${function}.3 CONTENT ".so man3/scbpf.3\n")
endforeach()
