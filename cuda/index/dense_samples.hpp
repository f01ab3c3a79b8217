#pragma once

#include "cuda/runtime/device.hpp"
#include "gpualign/index/index_view.hpp"

namespace gpualign::cuda {

// False if there are more samples to start from than a launch can count.
[[nodiscard]] bool can_derive_dense_samples(const IndexView& index, const BwtView& bwt);

// Fills `dense` with the text offset of every 2^dense_shift-th row. False if the index
// contradicts itself.
[[nodiscard]] bool derive_dense_samples(Device& device, const IndexView& index, const BwtView& bwt,
                                        void* dense, u32 dense_shift);

}  // namespace gpualign::cuda
