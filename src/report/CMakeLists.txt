gpualign_part(report SOURCES progress_bar.cpp stats_json.cpp summary.cpp
              LINK gpualign_util nlohmann_json::nlohmann_json)
# It runs once, and the optimiser takes long over the JSON library.
set_source_files_properties(stats_json.cpp PROPERTIES COMPILE_OPTIONS -O0)
