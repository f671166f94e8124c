# CPack runs this on the staged files: what Debian wants that a plain installation does not.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

foreach(component ${CPACK_COMPONENTS_ALL})
  set(share ${CPACK_TEMPORARY_DIRECTORY}/${component}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
  string(TOUPPER ${component} upper)
  configure_file(${CPACK_RESOURCE_FILE_LICENSE}
    ${share}/doc/${CPACK_DEBIAN_${upper}_PACKAGE_NAME}/copyright COPYONLY NO_SOURCE_PERMISSIONS)
  if(EXISTS ${share}/zsh/site-functions)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  endif()
  file(GLOB pages ${share}/man/man*/*)
  if(pages)
    execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
  endif()
  execute_process(COMMAND chmod -R u=rwX,go=rX ${share} COMMAND_ERROR_IS_FATAL ANY)
endforeach()
