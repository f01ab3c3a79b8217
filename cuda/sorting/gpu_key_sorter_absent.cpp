// The GPU's key sort in a build without nvcc, where no Device exists.
#include <stdexcept>

#include "cuda/sorting/gpu_key_sorter.hpp"

namespace gpualign::cuda {

std::unique_ptr<sorting::KeySorter> make_gpu_key_sorter(Device& /*device*/,
                                                        std::size_t /*fewest_entries*/) {
  throw std::logic_error("a build without CUDA found a GPU");
}

}  // namespace gpualign::cuda
