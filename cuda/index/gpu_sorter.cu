#include <limits>

#include "cuda/runtime/devices.hpp"
#include "gpu_machine.cuh"
#include "index/builder/doubling_sorter.hpp"
#include "index/builder/transform.hpp"

namespace gpualign::build {
namespace {

class CudaSorter final : public GpuSorter {
 public:
  explicit CudaSorter(const DeviceOptions& options)
      : device_(select_gpus(options).front(), options) {}

  Transform transform(const PackedText& text, const IndexShape& shape,
                      const SortObserver& observer) override {
    device_.activate();
    const bool wide = sorts_wide(text.size(), shape, std::numeric_limits<std::uint32_t>::max());
    return wide ? run<std::uint64_t>(text, shape, observer)
                : run<std::uint32_t>(text, shape, observer);
  }

  [[nodiscard]] DeviceStats stats() const override { return device_.stats(); }

 private:
  template <typename Row>
  Transform run(const PackedText& text, const IndexShape& shape, const SortObserver& observer) {
    cuda::GpuMachine<Row> machine(device_, text.size());
    return DoublingSorter<cuda::GpuMachine<Row>, Row>(machine, text, observer).run(shape);
  }

  cuda::Device device_;
};

}  // namespace

std::unique_ptr<GpuSorter> open_gpu_sorter(const DeviceOptions& options) {
  return std::make_unique<CudaSorter>(options);
}

}  // namespace gpualign::build
