gpualign_test(deflate SOURCES deflate_test.cpp LINK gpualign_io ZLIB::ZLIB)
# The compressor is all in headers, and too slow unoptimised.
add_library(host_deflate OBJECT host_deflate.cpp)
target_link_libraries(host_deflate PRIVATE gpualign_headers)
target_link_libraries(deflate_test PRIVATE host_deflate)

if(GPUALIGN_HAS_CUDA)
  gpualign_test(gpu_deflate SOURCES gpu_deflate_test.cu LABEL gpu
                LINK gpualign_gpu_deflate host_deflate)
endif()
