gpualign_part(reads
  SOURCES bam_text.cpp cutter.cpp encodings.cpp faults.cpp generated_text.cpp input_arguments.cpp
          input_notes.cpp input_text.cpp line_index.cpp parser.cpp read_source.cpp
          record_stream.cpp trim_stage.cpp wrong_format.cpp
  LINK gpualign_io gpualign_trimming deps::hts)
