# Every path is relative to the file itself, so the installed tree can be moved.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
list(JOIN SCBPF_REQUIRES ", " pc_requires)
string(REPLACE ">=" " >= " pc_requires ${pc_requires})

configure_file(scbpf.pc.in scbpf.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scbpf.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
