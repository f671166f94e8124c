cmake_minimum_required(VERSION 3.20)
project(consumer C)

# Large projects look for a package more than once.
find_package(scbpf ${WANTED} REQUIRED)
find_package(scbpf ${WANTED} REQUIRED COMPONENTS static)

add_executable(shared consumer.c)
target_link_libraries(shared PRIVATE scbpf::scbpf)
add_executable(static consumer.c)
target_link_libraries(static PRIVATE scbpf::static)
