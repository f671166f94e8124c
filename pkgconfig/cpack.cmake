# `cpack -G DEB` makes libscbpf1, libscbpf-dev, scbpf and libscbpf-seccomp. The component "switch"
# is made only when it is asked for, so that no `apt-get install ./*.deb` takes it unawares.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The scbpf project" CACHE STRING "The maintainer named in packages")
set(CPACK_COMPONENTS_ALL library development command dropin)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libscbpf${PROJECT_VERSION_MAJOR})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "This package holds the shared library.")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libseccomp2 (>= 2.5.0)")
# CPack's own shlibs are for every component or none, and the drop-in must not claim libseccomp's.
set(control ${PROJECT_BINARY_DIR}/pkgconfig/debian)
file(CONFIGURE OUTPUT ${control}/shlibs CONTENT
  "libscbpf @PROJECT_VERSION_MAJOR@ @CPACK_DEBIAN_LIBRARY_PACKAGE_NAME@ (>= @PROJECT_VERSION@)\n")
file(CONFIGURE OUTPUT ${control}/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(same_library "${CPACK_DEBIAN_LIBRARY_PACKAGE_NAME} (= ${PROJECT_VERSION})")

# pkg-config needs the .pc files of Requires.private even for --cflags.
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libscbpf-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION
  "This package holds the header, the static library and the manual of the API.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
  "${same_library}, libc6-dev | libc-dev, libjson-c-dev, liblmdb-dev, libseccomp-dev")

set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME scbpf)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_COMMAND_DESCRIPTION "This package holds the command, its manual and completions.")
set(CPACK_DEBIAN_COMMAND_PACKAGE_DEPENDS ${same_library})

set(CPACK_DEBIAN_DROPIN_PACKAGE_NAME libscbpf-seccomp)
set(CPACK_DEBIAN_DROPIN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_DROPIN_DESCRIPTION
  "This package holds a drop-in for libseccomp, in a folder where nothing finds it unasked.")

# Its file in /etc is no conffile, which would outlive the package and keep the drop-in on.
set(CPACK_DEBIAN_SWITCH_PACKAGE_NAME scbpf-seccomp-default)
set(CPACK_DEBIAN_SWITCH_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_SWITCH_DESCRIPTION
  "This package makes every program on the machine that loads libseccomp, systemd
included, load scbpf's drop-in instead. Removing it undoes that.")
set(CPACK_DEBIAN_SWITCH_PACKAGE_DEPENDS "libscbpf-seccomp (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_SWITCH_PACKAGE_BREAKS "libseccomp2 (>= 2.7~)")
set(CPACK_DEBIAN_SWITCH_PACKAGE_CONTROL_EXTRA ${control}/triggers)

include(CPack)
