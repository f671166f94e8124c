# The manual pages are cli.md and api.md.
find_program(LOWDOWN lowdown)
if(NOT LOWDOWN)
  message(WARNING "lowdown was not found, so no manual pages are built or installed")
  return()
endif()

function(manual_page source section volume summary component)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/man${section}/scbpf.${section})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man${section})
  set(prepare ${CMAKE_CURRENT_SOURCE_DIR}/manual.awk)
  add_custom_command(OUTPUT ${page}
    COMMAND ${AWK} -v summary=${summary} -f ${prepare} ${CMAKE_CURRENT_SOURCE_DIR}/${source} > ${source}
    COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-intraemph
      -M title=SCBPF -M section=${section}
      -M "source=scbpf ${PROJECT_VERSION}" -M volume=${volume} -o ${page} ${source}
    COMMAND sed -i -f ${CMAKE_CURRENT_SOURCE_DIR}/manual.sed ${page}
    DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${prepare} manual.sed VERBATIM)
  add_custom_target(scbpf_man${section} ALL DEPENDS ${page})
  install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man${section} TYPE MAN COMPONENT ${component})
endfunction()

manual_page(cli.md 1 "User Commands" "compile, cache and inspect seccomp filters" command)
manual_page(api.md 3 "Library Functions" "compile, cache and load seccomp filters" development)

# So that `man scbpf_compile` works.
set(map ${PROJECT_SOURCE_DIR}/lib/scbpf.map)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${map})
file(READ ${map} exports)
string(REGEX MATCHALL "scbpf_[a-z0-9_]+" functions "${exports}")
foreach(function ${functions})
  file(CONFIGURE OUTPUT man3/${function}.3 CONTENT ".so man3/scbpf.3\n")
endforeach()
