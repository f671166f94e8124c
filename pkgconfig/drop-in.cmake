# Installs the drop-in, in a folder where nothing finds it unasked.
set(drop_in_dir ${CMAKE_INSTALL_LIBDIR}/scbpf-seccomp)
install(TARGETS scbpf_seccomp scbpf_seccomp_static DESTINATION ${drop_in_dir} COMPONENT dropin)

# Builds choose by libseccomp.pc's version what to use from the system's seccomp.h, so it is that
# header's. The drop-in has nothing past 2.6.1.
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(SECCOMP libseccomp)
endif()
if(SECCOMP_FOUND)
  set(drop_in_pc_version ${SECCOMP_VERSION})
  if(drop_in_pc_version VERSION_GREATER 2.6.1)
    set(drop_in_pc_version 2.6.1)
  endif()
  configure_file(pkgconfig/libseccomp.pc.in pkgconfig/drop-in/libseccomp.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/pkgconfig/drop-in/libseccomp.pc
    DESTINATION ${drop_in_dir}/pkgconfig COMPONENT dropin)
else()
  message(STATUS "pkg-config finds no libseccomp, so the drop-in gets no libseccomp.pc")
endif()

# Only the package that switches the drop-in on holds this. ldconfig reads such files in the order
# of their names, and the first folder with a library wins.
cmake_path(ABSOLUTE_PATH drop_in_dir BASE_DIRECTORY /usr OUTPUT_VARIABLE packaged_drop_in_dir)
set(loader_path ${PROJECT_BINARY_DIR}/pkgconfig/drop-in/00-scbpf-seccomp.conf)
file(CONFIGURE OUTPUT ${loader_path} CONTENT "@packaged_drop_in_dir@\n")
install(FILES ${loader_path} DESTINATION /etc/ld.so.conf.d COMPONENT switch EXCLUDE_FROM_ALL)
