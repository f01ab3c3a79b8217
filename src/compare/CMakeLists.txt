gpualign_part(compare SOURCES command.cpp comparison.cpp record_table.cpp sam_lines.cpp
              LINK gpualign_cli_common gpualign_util deps::hts)

add_executable(gpualign-compare main.cpp)
target_link_libraries(gpualign-compare PRIVATE gpualign_compare gpualign_files)
