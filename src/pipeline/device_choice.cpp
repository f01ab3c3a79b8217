#include "pipeline/device_choice.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <optional>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "cuda/runtime/devices.hpp"

namespace gpualign {
namespace {

// One core is through with a job of this size before CUDA has started, which takes 0.3 s.
constexpr std::uint64_t kSmallInputBytes = std::uint64_t{512} << 10;
constexpr std::uint64_t kSmallIndexBytes = std::uint64_t{128} << 20;

// Bowtie 2's callers start many short runs, each of which must take no longer than Bowtie 2's. So
// 1,000 pairs of 2x300 stay on the CPU whatever the options, and more if there are cores for them.
constexpr std::uint64_t kLongPairBytes = 1500;
constexpr std::uint64_t kShortRunBytes = 1000 * kLongPairBytes;
constexpr std::uint64_t kShortRunBytesPerCore = std::uint64_t{2} << 20;  // at an effort of 1
constexpr std::uint64_t kGuessedCompression = 4;

constexpr std::uint64_t kGuessedPipeBytes = std::uint64_t{100} << 20;
constexpr std::uint64_t kGuessedBytesPerRead = 60;  // between plain and compressed FASTQ

// The open pipe that `entry` names. A named pipe has none yet, and opening it would disturb it.
std::optional<int> inherited_pipe(std::string_view entry) {
  int number = entry == "-" || entry == "/dev/stdin" ? STDIN_FILENO : -1;
  for (const std::string_view folder : {"/dev/fd/", "/proc/self/fd/"}) {
    if (entry.starts_with(folder))
      std::from_chars(entry.data() + folder.size(), entry.data() + entry.size(), number);
  }
  struct stat status {};
  if (fstat(number, &status) != 0 || !S_ISFIFO(status.st_mode)) return std::nullopt;
  return number;
}

// What the pipes hold, if their writers soon finish. Reads nothing.
std::optional<std::uint64_t> bytes_in_finished_pipes(const std::vector<int>& pipes) {
  constexpr int kLookMilliseconds = 10;
  constexpr double kPatienceSeconds = 1;
  for (const int pipe : pipes) widen_pipe(pipe);
  std::vector<int> held(pipes.size());
  for (const Stopwatch clock; clock.seconds() < kPatienceSeconds;) {
    std::vector<pollfd> unfinished;
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < pipes.size(); ++i) {
      pollfd end{pipes[i], 0, 0};
      const bool finished = poll(&end, 1, 0) == 1;
      const int before = held[i];
      if (ioctl(pipes[i], FIONREAD, &held[i]) != 0) return std::nullopt;
      total += held[i];
      if (finished) continue;
      // Writes that leave gaps in its pages can fill a pipe with half its capacity.
      if (held[i] == before && held[i] >= fcntl(pipes[i], F_GETPIPE_SZ) / 2) return std::nullopt;
      unfinished.push_back(end);
    }
    if (unfinished.empty()) return total;
    poll(unfinished.data(), unfinished.size(), kLookMilliseconds);
  }
  return std::nullopt;
}

bool is_named_as_compressed(std::string_view path) {
  const auto ends_path = [path](const char* ending) { return path.ends_with(ending); };
  return ends_path(".bam") || std::ranges::any_of(kCompressedEndings, ends_path);
}

struct InputSize {
  std::uint64_t stored = 0;
  std::uint64_t text = 0;
};

InputSize guess_size(const InputOptions& input) {
  InputSize size;
  const auto add = [&size](std::uint64_t bytes, bool compressed) {
    size.stored += bytes;
    size.text += bytes * (compressed ? kGuessedCompression : 1);
  };
  std::vector<int> pipes;
  for (const std::string& entry : input.entries()) {
    if (input.format == ReadFormat::kCommandLine) {
      add(entry.size(), false);
    } else if (const auto pipe = input.bowtie2 ? inherited_pipe(entry) : std::nullopt) {
      pipes.push_back(*pipe);
    } else {
      std::error_code not_a_file;
      const std::uint64_t bytes = std::filesystem::file_size(
          input.bowtie2 && entry == "-" ? "/dev/stdin" : entry, not_a_file);
      add(not_a_file ? kGuessedPipeBytes : bytes, is_named_as_compressed(entry));
    }
  }
  add(bytes_in_finished_pipes(pipes).value_or(pipes.size() * kGuessedPipeBytes), false);
  for (std::uint64_t* bytes : {&size.stored, &size.text}) {
    // -F makes a read at every step.
    if (input.format == ReadFormat::kWindows)
      *bytes = *bytes * kGuessedBytesPerRead / input.window_step;
    if (input.bowtie2 && input.up_to <= *bytes / kLongPairBytes)
      *bytes = input.up_to * kLongPairBytes;
  }
  return size;
}

}  // namespace

DeviceChoice::DeviceChoice(const RunOptions& options, const std::vector<Sample>& samples,
                           std::uint64_t index_bytes, std::uint64_t effort)
    : options_(options), index_bytes_(index_bytes) {
  std::uint64_t text_bytes = 0;
  const auto add = [&](const InputOptions& input) {
    const InputSize size = guess_size(input);
    input_bytes_ += size.stored;
    text_bytes += size.text;
  };
  add(options.input);
  for (const Sample& sample : samples) add(sample.options.input);
  const DeviceOptions::Kind kind = options.device.kind;
  if (kind == DeviceOptions::Kind::kCpu) return;
  if (kind == DeviceOptions::Kind::kAuto && is_small(text_bytes, effort)) {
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

bool DeviceChoice::is_small(std::uint64_t text_bytes, std::uint64_t effort) const {
  if (!options_.input.bowtie2)
    return input_bytes_ <= kSmallInputBytes / effort && index_bytes_ <= kSmallIndexBytes;
  // Either device must read the whole index, so its size matters only if the host is short of room.
  const std::uint64_t cores = std::min(options_.threads, usable_cores());
  return text_bytes <= std::max(kShortRunBytes, cores * kShortRunBytesPerCore / effort) &&
         index_bytes_ <= usable_memory_bytes() / 2;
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
