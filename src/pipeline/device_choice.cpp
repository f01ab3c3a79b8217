#include "app/backend_choice.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "gpualign/devices.hpp"
#include "gpualign/error.hpp"

namespace gpualign {
namespace {

// One core is through with a job of this size before CUDA has started, which takes 0.3 s.
constexpr std::uint64_t kSmallInputBytes = std::uint64_t{512} << 10;
constexpr std::uint64_t kSmallIndexBytes = std::uint64_t{128} << 20;

constexpr std::uint64_t kGuessedPipeBytes = std::uint64_t{100} << 20;
constexpr std::uint64_t kGuessedBytesPerRead = 60;  // between plain and compressed FASTQ

std::uint64_t stored_bytes(const InputOptions& input) {
  std::uint64_t total = 0;
  for (const auto* list : {&input.reads, &input.mates}) {
    for (const std::string& entry : *list) {
      std::error_code not_a_file;
      const std::uint64_t bytes = input.format == ReadFormat::kCommandLine
                                      ? entry.size()
                                      : std::filesystem::file_size(entry, not_a_file);
      total += not_a_file ? kGuessedPipeBytes : bytes;
    }
  }
  // -F makes a read at every step.
  return input.format == ReadFormat::kWindows ? total * kGuessedBytesPerRead / input.window_step
                                              : total;
}

// Roughly how many times as long as in the default mode a read takes.
std::uint64_t effort_of(const SearchOptions& search) {
  const bool many_hits = search.report_limit > 10 || search.try_hard;
  const bool three_mismatches = search.mismatches == 3;
  return std::uint64_t{many_hits ? 10U : 1U} * (three_mismatches ? 30 : 1);
}

}  // namespace

BackendChoice::BackendChoice(const AlignOptions& options, const std::vector<Sample>& samples,
                             const IndexImage& index)
    : options_(options), index_(index), input_bytes_(stored_bytes(options.input)) {
  for (const Sample& sample : samples) input_bytes_ += stored_bytes(sample.options.input);
  const DeviceOptions::Kind kind = options.device.kind;
  if (kind == DeviceOptions::Kind::kCpu) return;
  if (kind == DeviceOptions::Kind::kAuto &&
      input_bytes_ <= kSmallInputBytes / effort_of(options.search) &&
      index.bytes() <= kSmallIndexBytes) {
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
bool BackendChoice::gives_way_to_cpu(const Error& error) const {
  return options_.device.kind == DeviceOptions::Kind::kAuto &&
         (error.status() == ExitStatus::kOutOfMemory ||
          dynamic_cast<const NoGpuError*>(&error) != nullptr);
}

// A CPU thread searches a batch alone, so small ones spread a short input over the cores.
std::uint32_t BackendChoice::batch_reads() const {
  if (expects_gpu()) return options_.batch_reads;
  const std::uint64_t quarter_share = input_bytes_ / kGuessedBytesPerRead / options_.threads / 4;
  return std::min<std::uint64_t>(options_.batch_reads,
                                 std::clamp<std::uint64_t>(quarter_share, 128, 2048));
}

std::unique_ptr<Backend> BackendChoice::start() const {
  const BackendSetup setup{index_, options_.search, options_.threads,
                           input_bytes_ / kGuessedBytesPerRead};
  try {
    if (expects_gpu()) return make_gpu_backend(setup, options_.device, ordinals_);
  } catch (const Error& error) {
    if (!gives_way_to_cpu(error)) throw;
    explain_cpu(error.what());
  }
  return start_cpu(setup.expected_reads);
}

std::unique_ptr<Backend> BackendChoice::start_cpu(std::uint64_t expected_reads) const {
  return make_cpu_backend({index_, options_.search, options_.threads, expected_reads});
}

void BackendChoice::explain_cpu(const std::string& reason) const {
  if (!options_.quiet) std::fprintf(stderr, "# using the CPU: %s\n", reason.c_str());
}

}  // namespace gpualign
