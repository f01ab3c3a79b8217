#include "pipeline/device_choice.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "base/error.hpp"
#include "cuda/runtime/devices.hpp"

namespace gpualign {
namespace {

// One core is through with a job of this size before CUDA has started, which takes 0.3 s.
constexpr std::uint64_t kSmallInputBytes = std::uint64_t{512} << 10;
constexpr std::uint64_t kSmallIndexBytes = std::uint64_t{128} << 20;

constexpr std::uint64_t kGuessedPipeBytes = std::uint64_t{100} << 20;
constexpr std::uint64_t kGuessedBytesPerRead = 60;  // between plain and compressed FASTQ

std::uint64_t stored_bytes(const InputOptions& input) {
  std::uint64_t total = 0;
  for (const std::string& entry : input.entries()) {
    std::error_code not_a_file;
    const std::uint64_t bytes = input.format == ReadFormat::kCommandLine
                                    ? entry.size()
                                    : std::filesystem::file_size(entry, not_a_file);
    total += not_a_file ? kGuessedPipeBytes : bytes;
  }
  // -F makes a read at every step.
  return input.format == ReadFormat::kWindows ? total * kGuessedBytesPerRead / input.window_step
                                              : total;
}

}  // namespace

DeviceChoice::DeviceChoice(const RunOptions& options, const std::vector<Sample>& samples,
                           std::uint64_t index_bytes, std::uint64_t effort)
    : options_(options), index_bytes_(index_bytes), input_bytes_(stored_bytes(options.input)) {
  for (const Sample& sample : samples) input_bytes_ += stored_bytes(sample.options.input);
  const DeviceOptions::Kind kind = options.device.kind;
  if (kind == DeviceOptions::Kind::kCpu) return;
  if (kind == DeviceOptions::Kind::kAuto && input_bytes_ <= kSmallInputBytes / effort &&
      index_bytes <= kSmallIndexBytes) {
    explain_cpu("the job is small, so no GPU was looked for");
    return;
  }
  try {
    ordinals_ = select_gpus(options.device);
  } catch (const Error& error) {
    if (!gives_way_to_cpu(error)) throw;
    explain_cpu(error.what());
  }
}

// Only an absent, unusable or full card does. A fault must not pass unseen.
bool DeviceChoice::gives_way_to_cpu(const Error& error) const {
  return options_.device.kind == DeviceOptions::Kind::kAuto &&
         (error.status() == ExitStatus::kOutOfMemory ||
          dynamic_cast<const NoGpuError*>(&error) != nullptr);
}

// A CPU thread searches a batch alone, so small ones spread a short input over the cores.
std::uint32_t DeviceChoice::batch_reads() const {
  if (!ordinals_.empty()) return options_.batch_reads;
  const std::uint64_t quarter_share = expected_reads() / options_.threads / 4;
  return std::min<std::uint64_t>(options_.batch_reads,
                                 std::clamp<std::uint64_t>(quarter_share, 128, 2048));
}

std::uint64_t DeviceChoice::expected_reads() const {
  return input_bytes_ / kGuessedBytesPerRead;
}

// Output is in input order, so the GPU can stay busy past a slow read only if millions of later
// ones are in flight.
std::size_t DeviceChoice::read_ahead_batches(bool paired) const {
  constexpr std::uint64_t kMostBatches = 256;
  constexpr std::uint64_t kBatchBytesPerMate = std::uint64_t{6} << 20;
  if (ordinals_.empty()) return std::size_t{4} * options_.threads;
  return std::min(kMostBatches,
                  usable_memory_bytes() / 3 / (kBatchBytesPerMate * (paired ? 2 : 1)));
}

std::uint64_t DeviceChoice::spare_host_bytes() const {
  const std::uint64_t usable = usable_memory_bytes();
  return ordinals_.empty() ? usable - std::min(index_bytes_, usable / 8 * 7) : usable;
}

void DeviceChoice::start(const std::function<void(const Cards&)>& load) const {
  try {
    if (!ordinals_.empty()) return load(open_cards(options_.device, ordinals_));
  } catch (const Error& error) {
    if (!gives_way_to_cpu(error)) throw;
    explain_cpu(error.what());
  }
  load({});
}

void DeviceChoice::explain_cpu(const std::string& reason) const {
  if (!options_.quiet) std::fprintf(stderr, "# using the CPU: %s\n", reason.c_str());
}

}  // namespace gpualign
