gpualign_part(sorting
  SOURCES bam_index.cpp cpu_key_sorter.cpp duplicate_keys.cpp duplicate_marker.cpp
          duplicate_summary.cpp filter_options.cpp fixmate.cpp header.cpp hts_record.cpp
          record_filter.cpp record_sink.cpp record_sorter.cpp record_tally.cpp record_writer.cpp
          sorted_output.cpp spill_file.cpp spilled_runs.cpp
  LINK gpualign_io deps::hts deps::zstd)
gpualign_unoptimised(filter_options.cpp)
