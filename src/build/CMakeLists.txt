gpualign_part(build
  SOURCES build_options.cpp builder.cpp console.cpp cpu_transform.cpp index_writer.cpp
          stats_json.cpp
  LINK gpualign_cli_common gpualign_fasta gpualign_file_roles gpualign_gpu_sorter
       gpualign_stream deps::divsufsort deps::divsufsort64 nlohmann_json::nlohmann_json)
set_source_files_properties(stats_json.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(gpualign-build main.cpp)
target_link_libraries(gpualign-build PRIVATE gpualign_build)
