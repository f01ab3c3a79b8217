gpualign_part(compare SOURCES command.cpp comparison.cpp record_table.cpp sam_lines.cpp
              LINK gpualign_util deps::hts CLI11::CLI11)

add_executable(gpualign-compare main.cpp)
target_link_libraries(gpualign-compare PRIVATE gpualign_compare)
