#pragma once

#include "device.cuh"
#include "gpualign/search/index_view.hpp"

namespace gpualign::cuda {

// Fills `dense` with the text offset of every 2^dense_shift-th row. False if the index
// contradicts itself: such a table could give other results than the samples that it came from.
[[nodiscard]] bool derive_dense_samples(Device& device, const search::IndexView& index,
                                        const search::BwtView& bwt, void* dense,
                                        search::u32 dense_shift);

}  // namespace gpualign::cuda
