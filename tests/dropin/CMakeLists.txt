# Plays calls on the drop-in and on libseccomp, for a test and a fuzz target.
add_library(dropin_player STATIC library.c play.c reading.c)
target_include_directories(dropin_player PUBLIC ${PROJECT_SOURCE_DIR}/lib/core)
target_compile_definitions(dropin_player PRIVATE DROP_IN_PATH="$<TARGET_FILE:scbpf_seccomp>")
target_compile_options(dropin_player PRIVATE -Wall -Wextra $<$<BOOL:${SCBPF_WERROR}>:-Werror>)
target_link_libraries(dropin_player PUBLIC scbpf_fixtures ${CMAKE_DL_LIBS})
add_dependencies(dropin_player scbpf_seccomp)

scbpf_check_test(dropin_beside)
target_link_libraries(test_dropin_beside PRIVATE dropin_player scbpf)

# With the drop-in's objects in the program, no call reaches the real libseccomp. Its own copy of
# the arena makes each allocation a malloc, so that each can fail.
set(drop_in $<TARGET_OBJECTS:scbpf_seccomp_objects>)
scbpf_check_test(dropin_api INTERNAL SOURCES ${drop_in} ${PROJECT_SOURCE_DIR}/lib/core/base/arena.c)
target_compile_definitions(test_dropin_api PRIVATE ARENA_CHUNK_SIZE=0)
target_link_options(test_dropin_api PRIVATE LINKER:--wrap=malloc)
scbpf_check_test(dropin_kernel INTERNAL LABELS kernel SOURCES ${drop_in})
target_link_options(test_dropin_kernel PRIVATE LINKER:--wrap=malloc,--wrap=free)

# Sanitizers have frames and a heap of their own. Bound at start, as the drop-in is.
if(NOT SCBPF_SANITIZE)
  add_executable(frugal frugal.c ${drop_in})
  set_target_properties(frugal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(frugal PRIVATE scbpf_static scbpf_fixtures Threads::Threads)
  target_link_options(frugal PRIVATE LINKER:-z,now)
  foreach(lack stack brk)
    add_test(NAME dropin_${lack} COMMAND frugal ${lack})
    scbpf_register(dropin_${lack} kernel)
  endforeach()
endif()
