gpualign_part(cpu SOURCES cpu_backend.cpp LINK gpualign_search)
