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
