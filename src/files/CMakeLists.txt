gpualign_part(files SOURCES output_file.cpp temporary_name.cpp LINK gpualign_util deps::hts)
