# What the Debian and rpm packages share. The component "switch" is made only when it is asked for,
# so that no `apt-get install ./*.deb` takes it unawares.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The scbpf project" CACHE STRING "The maintainer named in packages")
if(SCBPF_DROP_IN_ONLY)
  set(CPACK_COMPONENTS_ALL dropin)
else()
  set(CPACK_COMPONENTS_ALL library development command dropin)
endif()
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/package-layout.cmake)

set(CPACK_COMPONENT_LIBRARY_DESCRIPTION "This package holds the shared library.")
set(CPACK_COMPONENT_DEVELOPMENT_DESCRIPTION
  "This package holds the header, the static library and the manual of the API.")
set(CPACK_COMPONENT_COMMAND_DESCRIPTION "This package holds the command, its manual and completions.")
set(CPACK_COMPONENT_DROPIN_DESCRIPTION
  "This package holds a drop-in for libseccomp, in a folder where nothing finds it unasked.")
set(CPACK_COMPONENT_SWITCH_DESCRIPTION
  "This package makes every program on the machine that loads libseccomp, systemd
included, load scbpf's drop-in instead. Removing it undoes that.")

# A package that installs one of these renews the launchers' copies.
foreach(folder /usr/bin /usr/sbin /usr/local/bin /usr/local/sbin)
  list(APPEND copied_runtimes ${folder}/runc ${folder}/youki)
endforeach()

set(scripts ${CMAKE_CURRENT_LIST_DIR}/scripts)
include(${CMAKE_CURRENT_LIST_DIR}/deb.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/rpm.cmake)
include(CPack)
