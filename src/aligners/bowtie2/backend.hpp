// A back end holds the index and schedules the search. It decides nothing about the result.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "aligners/bowtie2/read_packer.hpp"
#include "cuda/runtime/devices.hpp"
#include "index/index_image.hpp"

namespace gpualign::bowtie2 {

struct Result;

// May be dropped unfinished.
class SearchJob {
 public:
  virtual ~SearchJob() = default;

  // Of each read in turn, valid until the next call. A job holds a bounded amount of results, so
  // this may wait, or search.
  [[nodiscard]] virtual const Result& next_result() = 0;
};

// Every member may be called from any thread.
class Backend {
 public:
  virtual ~Backend() = default;

  // Of jobs that are submitted and not yet dropped.
  [[nodiscard]] virtual std::size_t job_limit() const = 0;
  [[nodiscard]] virtual std::unique_ptr<SearchJob> submit(PackedReads reads) = 0;
  [[nodiscard]] virtual std::vector<DeviceStats> stats() const = 0;
  [[nodiscard]] virtual std::uint64_t reads_left_to_cpu() const { return 0; }
};

struct BackendSetup {
  const IndexImage& index;
  Settings settings;
  unsigned threads;
  std::uint64_t expected_reads;  // a rough guess, to judge which tables will repay their making
};

// For Context::reference_starts.
[[nodiscard]] std::vector<u64> reference_starts(const IndexFiles& index);

// The index in host memory. Throws MemoryError if there is too little.
class HostContext {
 public:
  explicit HostContext(const BackendSetup& setup);
  HostContext(const HostContext&) = delete;
  HostContext& operator=(const HostContext&) = delete;

  [[nodiscard]] const Context& get() const { return context_; }

 private:
  HostIndex index_;
  std::vector<u64> reference_starts_;
  Context context_;
};

[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(const BackendSetup& setup);

// Settings that change only the GPU back end's speed.
struct GpuTuning {
  u32 arena_bytes = (1 << 20) + 17 * 128;  // an odd number of cache lines, to spread over the sets
  u32 job_bytes = 16 << 20;
  u32 seats_per_warp = 4;  // if memory allows
};

// Throws MemoryError, saying how much is needed, if a card is too small.
[[nodiscard]] std::unique_ptr<Backend> make_gpu_backend(const BackendSetup& setup,
                                                        const Cards& cards,
                                                        const GpuTuning& tuning = {});

}  // namespace gpualign::bowtie2
