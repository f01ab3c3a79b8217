gpualign_part(pipeline
  SOURCES batch_printer.cpp deferred_rows.cpp diagnosis.cpp ordered_writer.cpp pipeline.cpp
  LINK gpualign_search gpualign_output gpualign_report)
