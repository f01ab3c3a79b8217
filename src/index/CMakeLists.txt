gpualign_part(index
  SOURCES bwt_reader.cpp cross_check.cpp fragment_table.cpp host_index.cpp index_file.cpp
          index_image.cpp locate_index.cpp open_index.cpp
  LINK gpualign_base)

gpualign_part(fasta
  SOURCES fasta/assembler.cpp fasta/parser.cpp fasta/scanner.cpp
  LINK gpualign_base)

gpualign_part(builder
  SOURCES builder/builder.cpp builder/console.cpp builder/cpu_transform.cpp builder/index_writer.cpp
  LINK gpualign_fasta gpualign_gpu_sorter gpualign_io deps::divsufsort deps::divsufsort64)
