add_executable(gpualign-kernel-bench main.cpp)
target_link_libraries(gpualign-kernel-bench PRIVATE gpualign_cli gpualign_gpu gpualign_reads)
