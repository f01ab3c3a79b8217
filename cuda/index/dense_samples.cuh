#pragma once

#include "device.cuh"
#include "gpualign/search/index_view.hpp"

namespace gpualign::cuda {

// False if there are more samples to start from than a launch can count.
[[nodiscard]] bool can_derive_dense_samples(const search::IndexView& index,
                                            const search::BwtView& bwt);

// Fills `dense` with the text offset of every 2^dense_shift-th row. False if the index
// contradicts itself.
[[nodiscard]] bool derive_dense_samples(Device& device, const search::IndexView& index,
                                        const search::BwtView& bwt, void* dense,
                                        search::u32 dense_shift);

}  // namespace gpualign::cuda
