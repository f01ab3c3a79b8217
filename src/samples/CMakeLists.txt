gpualign_part(sheet SOURCES sheet.cpp table.cpp LINK gpualign_report gpualign_util deps::csv)
gpualign_part(samples SOURCES layout.cpp plan.cpp record.cpp run.cpp
              LINK gpualign_sheet gpualign_files gpualign_output gpualign_report)

add_executable(gpualign-samples main.cpp)
target_link_libraries(gpualign-samples PRIVATE gpualign_sheet gpualign_files)
