gpualign_part(gpu SOURCES gpu_backend_absent.cpp LINK gpualign_device gpualign_search)
