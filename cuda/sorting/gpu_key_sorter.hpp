#pragma once

#include <cstddef>
#include <memory>

#include "sorting/key_sorter.hpp"

namespace gpualign::cuda {

class Device;

// A radix sort on the card, which takes 32 bytes of its memory for each entry while it runs. The
// CPU sorts instead if that is not free, if a launch would last too long, or if there are fewer
// than `fewest_entries`. `device` must outlive the sorter.
[[nodiscard]] std::unique_ptr<sorting::KeySorter> make_gpu_key_sorter(
    Device& device, std::size_t fewest_entries = 1 << 16);

}  // namespace gpualign::cuda
