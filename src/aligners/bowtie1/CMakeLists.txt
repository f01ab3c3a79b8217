gpualign_part(bowtie1_search SOURCES cpu_backend.cpp plan.cpp read_packing.cpp
              LINK gpualign_index gpualign_reads)

gpualign_part(bowtie1
  SOURCES aligner.cpp arguments.cpp batch_printer.cpp command.cpp deferred_rows.cpp diagnosis.cpp
          native_formatter.cpp sam_formatter.cpp summary.cpp
  LINK gpualign_bowtie1_gpu gpualign_pipeline)
