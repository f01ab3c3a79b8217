gpualign_test(files SOURCES output_file_test.cpp LINK gpualign_files)
