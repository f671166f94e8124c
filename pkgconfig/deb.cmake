# `cpack -G DEB`
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR}/lib)
# CPack would name the architecture of the machine that builds.
if(CMAKE_CROSSCOMPILING)
  execute_process(COMMAND dpkg-architecture -t${CMAKE_LIBRARY_ARCHITECTURE} -qDEB_HOST_ARCH
    OUTPUT_VARIABLE CPACK_DEBIAN_PACKAGE_ARCHITECTURE OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()

set(control ${PROJECT_BINARY_DIR}/pkgconfig/debian)

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libscbpf${PROJECT_VERSION_MAJOR})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "libseccomp2 (>= 2.5.0)")
# CPack's own shlibs are for every component or none, and the drop-in must not claim libseccomp's.
file(CONFIGURE OUTPUT ${control}/library/shlibs CONTENT
  "libscbpf ${PROJECT_VERSION_MAJOR} ${CPACK_DEBIAN_LIBRARY_PACKAGE_NAME} (>= ${PROJECT_VERSION})\n")
file(CONFIGURE OUTPUT ${control}/library/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_LIBRARY_PACKAGE_CONTROL_EXTRA ${control}/library/shlibs ${control}/library/triggers)

# pkg-config needs the .pc files of Requires.private even for --cflags.
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libscbpf-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${CPACK_DEBIAN_LIBRARY_PACKAGE_NAME} (= ${PROJECT_VERSION}), \
libc6-dev | libc-dev, libjson-c-dev, liblmdb-dev, libseccomp-dev")

set(CPACK_DEBIAN_DROPIN_PACKAGE_NAME libscbpf-seccomp)
set(CPACK_DEBIAN_DROPIN_PACKAGE_SECTION libs)
set(same_drop_in "libscbpf-seccomp (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME scbpf)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_COMMAND_PACKAGE_DEPENDS "${same_drop_in}, libseccomp2 (>= 2.5.0)")
set(CPACK_DEBIAN_COMMAND_PACKAGE_RECOMMENDS patchelf)
list(JOIN copied_runtimes "\ninterest-noawait " interests)
file(CONFIGURE OUTPUT ${control}/command/triggers CONTENT "interest-noawait ${interests}\n")
configure_file(${scripts}/renew.sh ${control}/command/postinst COPYONLY)
configure_file(${scripts}/disable.sh ${control}/command/prerm COPYONLY)
set(CPACK_DEBIAN_COMMAND_PACKAGE_CONTROL_EXTRA
  ${control}/command/triggers ${control}/command/postinst ${control}/command/prerm)

# Its file in /etc is no conffile, which would outlive the package and keep the drop-in on.
set(CPACK_DEBIAN_SWITCH_PACKAGE_NAME scbpf-seccomp-default)
set(CPACK_DEBIAN_SWITCH_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_SWITCH_PACKAGE_DEPENDS ${same_drop_in})
set(CPACK_DEBIAN_SWITCH_PACKAGE_BREAKS "libseccomp2 (>= 2.7~)")
configure_file(${scripts}/switch.sh ${control}/switch/postinst COPYONLY)
configure_file(${scripts}/switch.sh ${control}/switch/postrm COPYONLY)
set(CPACK_DEBIAN_SWITCH_PACKAGE_CONTROL_EXTRA ${control}/switch/postinst ${control}/switch/postrm)
