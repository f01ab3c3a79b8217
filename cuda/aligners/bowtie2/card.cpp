#include "cuda/aligners/bowtie2/card.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/system.hpp"
#include "cuda/runtime/parking.hpp"

namespace gpualign::bowtie2 {
namespace {

constexpr std::size_t kStageBytes = std::size_t{2} << 20;
constexpr u32 kLeastJobs = 12;  // two for each of the samples that run at once
constexpr u64 kLeastWarps = 64;
constexpr u64 kLeastBlockWarps = 4;
// Below this many warps on a processor, memory goes to warps rather than spare seats.
constexpr u64 kFewWarps = 8;
constexpr u32 kLongestKmer = 14;
// The card idles while the last fills of a launch end, so a slice is many fills long.
constexpr u32 kSearchSliceMicroseconds = 20'000;
constexpr double kTracingShare = 0.9;  // of --kernel-ms
constexpr double kLeastTracingMs = 3;  // or ordinary reads would go to the CPU

// A warp's matrix fits reads of the usual lengths. Longer ones fit while their rectangle is narrow.
KernelMemory kernel_shape(const Settings& settings, const GpuTuning& tuning) {
  constexpr u32 kUsualRows = 310;
  constexpr u32 kMostLines = 8192;  // 4 MiB
  const u32 columns = std::max(settings.pairs.max_fragment, 1000U) + 2 * kUsualRows;
  KernelMemory memory{};
  memory.arena_bytes = tuning.arena_bytes;
  memory.most_lines = std::min(lines_for(kUsualRows, columns), kMostLines);
  memory.candidate_room = settings.scoring.local ? 2048 : 256;
  return memory;
}

}  // namespace

Card::Plan Card::make_plan(cuda::Device& device, const BackendSetup& setup, const GpuTuning& tuning,
                           u64 divisor) {
  const IndexFiles& files = setup.index.files();
  Plan plan{{}, kernel_shape(setup.settings, tuning), 0, 0, 0};
  const u64 per_seat = seat_bytes() + sizeof(u32) + tuning.arena_bytes;
  const u64 scratch = scratch_bytes(plan.kernel);
  const u64 least_search = kLeastWarps * (scratch + per_seat);
  const u64 least = setup.index.bytes() + files.references.size() * sizeof(u64) +
                    kPhases * sizeof(SeatQueue) + least_search +
                    u64{kLeastJobs + 1} * tuning.job_bytes;
  if (device.available_bytes() < least) {
    throw MemoryError(fmt::format(
        "too little GPU memory: this run needs {}, and {} of the {} are free and allowed",
        format_bytes(least + cuda::Device::kDriverReserveBytes),
        format_bytes(device.allowed_bytes()), device.properties().name));
  }
  const u64 spare = (device.available_bytes() - least) / divisor;

  // The card makes about 1,000 entries of a k-mer table while the host handles one read.
  IndexView shape;
  shape.large = files.layout.large;
  const u64 most_kmers = std::min(4 * files.text_length(), 1024 * setup.expected_reads);
  u32& length = plan.tables.kmer_length;
  while (length < kLongestKmer && u64{4} << 2 * length <= most_kmers &&
         shape.kmer_table_bytes(length + 1) <= spare / 8)
    ++length;
  // Denser samples take a thread a step for each base, and save a read dozens of steps of a warp.
  plan.tables.dense_samples =
      cuda::dense_sample_bytes(files.text_length(), shape.large) <= spare / 8 &&
      setup.expected_reads >= files.text_length() / 1000;

  // The number of reads is a guess, so even a run that looks tiny gets a fair grid.
  const u64 search = least_search + spare / 2;
  plan.blocks = std::min<u64>(device.properties().multiProcessorCount,
                              search / (scratch + per_seat) / kLeastBlockWarps);
  const u64 per_block = search / plan.blocks;
  const u64 wanted = std::max(kLeastBlockWarps, setup.expected_reads / 16 / plan.blocks);
  const u64 with_spares = per_block / (scratch + tuning.seats_per_warp * per_seat);
  const bool has_spares = with_spares >= kFewWarps;
  const u64 affordable =
      has_spares ? with_spares : std::min(kFewWarps, per_block / (scratch + per_seat));
  plan.block_warps = std::min<u64>({load_search_kernel(device), wanted, affordable});
  plan.kernel.seat_count = std::min(
      kMostSeats, plan.blocks * plan.block_warps * (has_spares ? tuning.seats_per_warp : 1));
  plan.jobs = std::min<u64>(JobQueue::kEntries, kLeastJobs + spare / 8 / tuning.job_bytes);
  return plan;
}

template <typename T>
T* Card::allocate(u64 count, const char* purpose, bool zeroed) {
  char* memory = allocations_.emplace_back(device_, count * sizeof(T), purpose).data();
  if (zeroed) device_.zero(memory, count * sizeof(T));
  return reinterpret_cast<T*>(memory);
}

Card::Card(cuda::Device& device, const BackendSetup& setup, const GpuTuning& tuning, u64 divisor)
    : device_(device),
      job_words_(tuning.job_bytes / sizeof(u32)),
      plan_(make_plan(device, setup, tuning, divisor)),
      index_(device, setup.index, plan_.tables, setup.threads),
      staging_(device, kStageBytes) {
  const std::vector<u64> starts = reference_starts(setup.index.files());
  u64* device_starts = allocate<u64>(starts.size(), "the index");
  device.copy(device_starts, starts.data(), starts.size() * sizeof(u64));

  KernelMemory memory = plan_.kernel;
  const u64 warps = u64{plan_.blocks} * plan_.block_warps;
  const u64 seats = memory.seat_count;
  memory.queues = allocate<SeatQueue>(kPhases, "reads under way", true);
  memory.is_in_play = allocate<u32>(seats, "reads under way", true);
  memory.seats = allocate<char>(seats * seat_bytes(), "reads under way", true);
  memory.arenas = allocate<char>(seats * memory.arena_bytes, "reads under way");
  memory.scratch = allocate<char>(warps * scratch_bytes(memory), "matrices");
  task_ = {{index_.view(), device_starts, setup.settings},
           memory,
           allocate<JobQueue>(1, "the queue of jobs"),
           cuda::slice_nanoseconds(device, kSearchSliceMicroseconds),
           static_cast<u64>(1e6 * std::max(kLeastTracingMs, kTracingShare * device.kernel_ms()))};

  // Allocating later would wait for the launch under way.
  const u64 likely_jobs = 1 + setup.expected_reads / 32768;
  spare_buffers_.reserve(plan_.jobs);
  while (spare_buffers_.size() < std::min<u64>(plan_.jobs, likely_jobs)) {
    spare_buffers_.emplace_back(device, job_words_, "a batch of reads");
  }
  thread_ = std::thread([this] { drive(); });
}

Card::~Card() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wanted_.notify_one();
  thread_.join();
}

std::size_t Card::buffers_in_use() const {
  const std::lock_guard lock(buffers_mutex_);
  return buffers_in_use_;
}

Card::Buffer Card::take_buffer(std::size_t least_words) {
  auto array = std::make_unique<cuda::DeviceArray<u32>>();
  const std::lock_guard lock(buffers_mutex_);
  if (!spare_buffers_.empty()) {
    *array = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
  }
  if (array->size() < least_words) {
    device_.activate();
    *array = {};
    *array = {device_, std::max(least_words, job_words_), "a batch of reads"};
  }
  ++buffers_in_use_;
  return {array.release(), [this](cuda::DeviceArray<u32>* returned) {
            const std::unique_ptr<cuda::DeviceArray<u32>> owner(returned);
            const std::lock_guard returning(buffers_mutex_);
            --buffers_in_use_;
            if (spare_buffers_.size() < plan_.jobs) spare_buffers_.push_back(std::move(*owner));
          }};
}

std::future<void> Card::search(const JobEntry& entry, Buffer buffer) {
  auto request = std::make_unique<Request>(Request{entry, std::move(buffer), {}});
  std::future<void> done = request->done.get_future();
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  waiting_.push_back(std::move(request));
  wanted_.notify_one();
  return done;
}

DeviceStats Card::stats() const {
  DeviceStats stats = device_.stats();
  const std::lock_guard lock(mutex_);
  stats.search_kernel_seconds = kernel_seconds_;
  return stats;
}

void Card::drive() noexcept {
  try {
    device_.activate();
    while (admit_requests()) run_slice();
  } catch (...) {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    for (const auto& request : waiting_) request->done.set_exception(failure_);
    for (const auto& request : running_) {
      if (request) request->done.set_exception(failure_);
    }
  }
}

// Waits for work; false when it is time to stop.
bool Card::admit_requests() {
  std::unique_lock lock(mutex_);
  wanted_.wait(lock, [&] { return stopping_ || running_count_ > 0 || !waiting_.empty(); });
  for (u32 place = 0; place < running_.size() && !waiting_.empty(); ++place) {
    if (running_[place]) continue;
    running_[place] = std::move(waiting_.front());
    waiting_.pop_front();
    queue_.entries[place] = running_[place]->entry;
    queue_.order[queue_.length++] = static_cast<u8>(place);
    ++running_count_;
  }
  return !stopping_;
}

void Card::run_slice() {
  queue_.start_ns = 0;
  const double ms = device_.launch(
      "search_reads",
      [&](cudaStream_t stream) { enqueue_search(task_, plan_.blocks, plan_.block_warps, stream); },
      {&queue_, task_.queue, sizeof queue_});
  {
    const std::lock_guard lock(mutex_);
    kernel_seconds_ += ms / 1e3;
  }
  const u8* end = std::remove_if(queue_.order, queue_.order + queue_.length, [&](u8 place) {
    return queue_.entries[place].taken >= queue_.entries[place].reads;
  });
  queue_.length = static_cast<u32>(end - queue_.order);
  for (u32 place = 0; place < running_.size(); ++place) {
    const JobEntry& entry = queue_.entries[place];
    if (!running_[place] || entry.finished < entry.reads) continue;
    running_[place]->done.set_value();
    running_[place].reset();
    --running_count_;
  }
}

}  // namespace gpualign::bowtie2
