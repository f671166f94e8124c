# `cpack -G RPM`
set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_ARCHITECTURE ${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_RPM_PACKAGE_LICENSE MIT)
set(CPACK_RPM_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_RELOCATABLE OFF)
# The staged files are stripped and compressed already, and may be another architecture's.
set(CPACK_RPM_SPEC_INSTALL_POST /bin/true)
# The drop-in is off the loader's path. If its package provided libseccomp.so.2, a package manager
# could install it in place of libseccomp, and every program that needs that would fail to start.
set(CPACK_RPM_SPEC_MORE_DEFINE "%global __provides_exclude_from /scbpf-seccomp/
%global _build_id_links none")
# Folders that other packages own.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /etc/ld.so.conf.d)
foreach(folder ${CMAKE_INSTALL_LIBDIR} ${CMAKE_INSTALL_LIBDIR}/cmake ${CMAKE_INSTALL_LIBDIR}/pkgconfig
    share/bash-completion share/bash-completion/completions share/licenses
    share/man share/man/man1 share/man/man3 share/zsh share/zsh/site-functions)
  list(APPEND CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/${folder})
endforeach()

set(CPACK_RPM_LIBRARY_PACKAGE_NAME libscbpf)
file(CONFIGURE OUTPUT pkgconfig/rpm/library.sh CONTENT "ldconfig\n")
set(CPACK_RPM_LIBRARY_POST_INSTALL_SCRIPT_FILE ${PROJECT_BINARY_DIR}/pkgconfig/rpm/library.sh)
set(CPACK_RPM_LIBRARY_POST_UNINSTALL_SCRIPT_FILE ${PROJECT_BINARY_DIR}/pkgconfig/rpm/library.sh)

set(CPACK_RPM_DEVELOPMENT_PACKAGE_NAME libscbpf-devel)
set(CPACK_RPM_DEVELOPMENT_PACKAGE_REQUIRES "libscbpf = ${PROJECT_VERSION}")

set(CPACK_RPM_DROPIN_PACKAGE_NAME libscbpf-seccomp)
set(same_drop_in "libscbpf-seccomp = ${PROJECT_VERSION}")

set(CPACK_RPM_COMMAND_PACKAGE_NAME scbpf)
# CPack has no settings for Recommends and for triggers, but copies these texts into the spec file.
set(CPACK_RPM_COMMAND_PACKAGE_REQUIRES "${same_drop_in}\nRecommends: patchelf")
list(JOIN copied_runtimes " " interests)
file(READ ${scripts}/renew.sh renew)
file(CONFIGURE OUTPUT pkgconfig/rpm/command.sh
  CONTENT "${renew}\n%filetriggerin -- ${interests}\n${renew}")
set(CPACK_RPM_COMMAND_POST_TRANS_SCRIPT_FILE ${PROJECT_BINARY_DIR}/pkgconfig/rpm/command.sh)
set(CPACK_RPM_COMMAND_PRE_UNINSTALL_SCRIPT_FILE ${scripts}/disable.sh)

# SUSE's package is libseccomp2.
set(CPACK_RPM_SWITCH_PACKAGE_NAME scbpf-seccomp-default)
set(CPACK_RPM_SWITCH_PACKAGE_REQUIRES ${same_drop_in})
set(CPACK_RPM_SWITCH_PACKAGE_CONFLICTS "libseccomp >= 2.7~, libseccomp2 >= 2.7~")
set(CPACK_RPM_SWITCH_POST_INSTALL_SCRIPT_FILE ${scripts}/switch.sh)
set(CPACK_RPM_SWITCH_POST_UNINSTALL_SCRIPT_FILE ${scripts}/switch.sh)
