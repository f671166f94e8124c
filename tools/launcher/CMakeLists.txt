add_executable(scbpf_launcher main.c crun.c fallbacks.c lookup.c stamp.c
  ../bundle/config.c ../bundle/edit.c ../cli/memory.c)
set_target_properties(scbpf_launcher PROPERTIES OUTPUT_NAME launcher POSITION_INDEPENDENT_CODE ON
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/scbpf-node)
target_include_directories(scbpf_launcher
  PRIVATE .. ${PROJECT_SOURCE_DIR}/include ${SCBPF_PRIVATE_HEADERS})
target_link_options(scbpf_launcher PRIVATE LINKER:-z,relro,-z,now LINKER:--gc-sections)

# A static launcher starts sooner, and no upgrade or removal of a library can stop it. Not every
# distribution has the archives, and some compilers take -static-pie and make a dynamic program.
set(static_flags -static-pie ${DEPS_STATIC_LDFLAGS})
if(NOT DEFINED SCBPF_STATIC_LAUNCHER)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe)
  file(WRITE ${probe}.c "int main(void) { return 0; }\n")
  try_compile(links ${probe}.build ${probe}.c LINK_LIBRARIES ${static_flags}
    COMPILE_DEFINITIONS -fPIE COPY_FILE ${probe})
  if(links)
    file(STRINGS ${probe} loader REGEX "^/.*/ld[^/]*\\.so\\.[0-9]$" LIMIT_INPUT 4096)
  endif()
  if(loader OR SCBPF_SANITIZE)
    set(links OFF)
  endif()
  option(SCBPF_STATIC_LAUNCHER "Link the launcher of 'scbpf node' statically" ${links})
endif()
if(SCBPF_STATIC_LAUNCHER)
  # By its file, since the target would bring the shared libraries.
  target_link_libraries(scbpf_launcher PRIVATE $<TARGET_FILE:scbpf_static> ${static_flags})
  add_dependencies(scbpf_launcher scbpf_static)
  set_target_properties(scbpf_launcher PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH "")
else()
  target_link_libraries(scbpf_launcher PRIVATE scbpf_static)
endif()
target_link_libraries(scbpf_launcher PRIVATE scbpf_warnings)
install(TARGETS scbpf_launcher DESTINATION ${CMAKE_INSTALL_LIBDIR}/scbpf-node COMPONENT command)
