gpualign_part(bowtie2_search
  SOURCES cpu_backend.cpp cpu_filler.cpp cpu_search.cpp read_packer.cpp search_options.cpp
  LINK gpualign_index)
# The functions that take AVX2 vectors are always inlined, so no calling convention applies.
target_compile_options(gpualign_bowtie2_search PRIVATE -Wno-psabi)

gpualign_part(bowtie2
  SOURCES aligner.cpp arguments.cpp command.cpp edit_script.cpp mapping_quality.cpp read_printer.cpp
          summary.cpp
  LINK gpualign_bowtie2_gpu gpualign_pipeline)
