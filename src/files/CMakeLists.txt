gpualign_part(files SOURCES mapped_writer.cpp output_file.cpp temporary_name.cpp LINK gpualign_util)
