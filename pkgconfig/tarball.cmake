# The target "tarball": the command and the drop-in, which run from any folder and need only libc.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h SCBPF_LIBC_IS_GLIBC)
set(libc $<IF:$<BOOL:${SCBPF_LIBC_IS_GLIBC}>,glibc,musl>)
set(name scbpf-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}-${libc})
set(stage ${PROJECT_BINARY_DIR}/pkgconfig/tarball)

pkg_check_modules(ARCHIVES REQUIRED QUIET ${SCBPF_REQUIRES} yaml-0.1 nettle zlib)
find_package(Threads REQUIRED)

# Links a program's objects again, with archives for its libraries, to replace the installed file.
macro(replace_with_portable program file)
  add_executable(${program}_portable EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${program}>)
  add_dependencies(${program}_portable ${program})
  target_link_libraries(${program}_portable PRIVATE ${ARGN} $<TARGET_FILE:scbpf_static>
    -Wl,-z,relro,-z,now,--gc-sections -Wl,-Bstatic ${ARCHIVES_LDFLAGS} -Wl,-Bdynamic
    Threads::Threads ${CMAKE_DL_LIBS})
  list(APPEND replace COMMAND ${CMAKE_STRIP} $<TARGET_FILE:${program}_portable> -o ${stage}/${name}/${file})
endmacro()

replace_with_portable(scbpf_cli ${CMAKE_INSTALL_BINDIR}/scbpf $<TARGET_FILE:scbpf_command>)
if(NOT SCBPF_STATIC_LAUNCHER)
  replace_with_portable(scbpf_launcher ${CMAKE_INSTALL_LIBDIR}/scbpf-node/launcher)
endif()

# CPack's archives would give the files to the user who built them, and root runs these.
set(install ${CMAKE_COMMAND} -E env DESTDIR=${stage}
  ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix /${name} --strip --component)
add_custom_target(tarball
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${stage}
  COMMAND ${install} command
  COMMAND ${install} dropin
  ${replace}
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${stage}/${name}
  COMMAND tar --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX
    -C ${stage} -czf ${PROJECT_BINARY_DIR}/${name}.tar.gz ${name}
  VERBATIM)
add_dependencies(tarball scbpf_seccomp scbpf_seccomp_static)
if(TARGET scbpf_man1)
  add_dependencies(tarball scbpf_man1)
endif()
