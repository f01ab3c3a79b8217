add_executable(gpualign backend_choice.cpp main.cpp)
target_link_libraries(gpualign PRIVATE
  gpualign_cli gpualign_cpu gpualign_gpu gpualign_pipeline gpualign_samples)
