gpualign_part(sheet SOURCES samples/sheet.cpp samples/table.cpp LINK gpualign_base deps::csv)

gpualign_part(pipeline
  SOURCES check.cpp device_choice.cpp ordered_writer.cpp pipeline.cpp progress_bar.cpp run.cpp run_options.cpp
          samples/layout.cpp samples/plan.cpp samples/record.cpp samples/run.cpp stage_options.cpp stages.cpp stats.cpp
  LINK gpualign_counting gpualign_gpu_deflate gpualign_gpu_key_sorter gpualign_sorting
       gpualign_index gpualign_reads gpualign_records gpualign_runtime gpualign_sheet
       nlohmann_json::nlohmann_json)
gpualign_unoptimised(stats.cpp)
