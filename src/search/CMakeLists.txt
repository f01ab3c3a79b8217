gpualign_part(search SOURCES plan.cpp read_packing.cpp LINK gpualign_index gpualign_reads)
