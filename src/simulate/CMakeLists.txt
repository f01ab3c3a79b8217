gpualign_part(simulate SOURCES block_writer.cpp genome.cpp reads.cpp template_text.cpp
              LINK gpualign_fasta gpualign_file_roles gpualign_stream)

add_executable(gpualign-simulate main.cpp)
target_link_libraries(gpualign-simulate PRIVATE gpualign_simulate gpualign_cli_common)
