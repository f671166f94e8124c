# Every path is relative to the file itself, so the installed tree can be moved.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
list(JOIN SCBPF_REQUIRES ", " pc_requires)
string(REPLACE ">=" " >= " pc_requires ${pc_requires})

configure_file(scbpf.pc.in scbpf.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scbpf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
  COMPONENT development)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/scbpf)
set_target_properties(scbpf_static PROPERTIES EXPORT_NAME static)
configure_package_config_file(scbpf-config.cmake.in scbpf-config.cmake
  INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(scbpf-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/scbpf-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/scbpf-config-version.cmake
  DESTINATION ${package_dir} COMPONENT development)
foreach(export scbpf-shared scbpf-static)
  install(EXPORT ${export} NAMESPACE scbpf:: DESTINATION ${package_dir} COMPONENT development)
endforeach()

# Builds choose by this version what to use from seccomp.h, so it is the header's. The drop-in has
# nothing past 2.6.1.
set(drop_in_pc_version ${DEPS_libseccomp_VERSION})
if(drop_in_pc_version VERSION_GREATER 2.6.1)
  set(drop_in_pc_version 2.6.1)
endif()
set(drop_in_dir ${CMAKE_INSTALL_LIBDIR}/scbpf-seccomp)
configure_file(libseccomp.pc.in drop-in/libseccomp.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/drop-in/libseccomp.pc DESTINATION ${drop_in_dir}/pkgconfig
  COMPONENT dropin)
install(TARGETS scbpf_seccomp scbpf_seccomp_static DESTINATION ${drop_in_dir} COMPONENT dropin)

# Only the package that switches the drop-in on holds this. ldconfig reads such files in the order
# of their names, and the first folder with a library wins.
cmake_path(ABSOLUTE_PATH drop_in_dir BASE_DIRECTORY /usr OUTPUT_VARIABLE packaged_drop_in_dir)
file(CONFIGURE OUTPUT drop-in/00-scbpf-seccomp.conf CONTENT "@packaged_drop_in_dir@\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/drop-in/00-scbpf-seccomp.conf DESTINATION /etc/ld.so.conf.d
  COMPONENT switch EXCLUDE_FROM_ALL)
