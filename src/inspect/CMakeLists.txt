gpualign_part(inspect SOURCES index_text.cpp listings.cpp LINK gpualign_files gpualign_index)

add_executable(gpualign-inspect main.cpp)
target_link_libraries(gpualign-inspect PRIVATE gpualign_cli_common gpualign_inspect)
