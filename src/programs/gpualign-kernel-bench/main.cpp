// gpualign-kernel-bench: times the search kernel alone. All reads are put on the card before the
// first launch, and the results are not fetched. docs/benchmark.md gives its usage.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include "aligners/bowtie1/backend.hpp"
#include "aligners/bowtie1/command.hpp"
#include "base/error.hpp"
#include "base/system.hpp"
#include "cuda/runtime/devices.hpp"

namespace gpualign {
namespace {

using namespace bowtie1;

constexpr const char* kUsage =
    "usage: gpualign-kernel-bench TRIAL... -- OPTIONS AND INPUTS OF gpualign\n"
    "A trial is 'default' or a list such as threshold=16,arena=8320,kmer=12,dense=1,slice=2000";

GpuTuning parse_trial(const std::string& trial) {
  GpuTuning tuning;
  if (trial == "default") return tuning;
  std::uint32_t dense = kUnlimited;
  const std::map<std::string, std::uint32_t*> settings{{"threshold", &tuning.decide_threshold},
                                                       {"quorum", &tuning.decide_threshold},
                                                       {"arena", &tuning.arena_bytes},
                                                       {"kmer", &tuning.longest_kmer},
                                                       {"dense", &dense},
                                                       {"slice", &tuning.slice_microseconds}};
  std::istringstream text(trial);
  for (std::string name; std::getline(text, name, '='); text.ignore()) {
    const auto setting = settings.find(name);
    if (setting == settings.end() || !(text >> *setting->second)) throw InputError(kUsage);
  }
  if (dense != kUnlimited) tuning.dense_samples = dense != 0;
  return tuning;
}

std::deque<ReadBatch> load_reads(const AlignOptions& options) {
  ReadSource source(options.input, options.batch_reads, options.threads);
  std::deque<ReadBatch> batches;
  for (ReadBatch batch; source.next(batch); batch = {}) batches.push_back(std::move(batch));
  parallel_for(batches.size(), options.threads, [&](std::size_t i) { source.parse(batches[i]); });
  return batches;
}

nlohmann::ordered_json run_trial(const std::string& trial, const AlignOptions& options,
                                 const IndexImage& image, const std::deque<ReadBatch>& batches) {
  GpuTuning tuning = parse_trial(trial);
  tuning.most_jobs = static_cast<std::uint32_t>(batches.size());
  for (const ReadBatch& batch : batches) tuning.hold_until_reads += batch.size();
  const auto backend =
      make_gpu_backend({image, options.threads, tuning.hold_until_reads},
                       open_cards(options.device, {select_gpus(options.device).front()}), tuning);
  const SearchPlan plan = make_plan(options.search, options.input);
  std::vector<std::unique_ptr<SearchJob>> jobs(batches.size());
  parallel_for(batches.size(), options.threads, [&](std::size_t i) {
    jobs[i] = backend->submit(plan, {&batches[i], 0, batches[i].size()}, 0);
  });
  for (const auto& job : jobs) job->wait();
  SearchResults last;
  jobs.back()->collect(last);  // throws if the search has failed

  const DeviceStats stats = backend->stats().front();
  const auto reads = static_cast<double>(tuning.hold_until_reads);
  const auto steps = static_cast<double>(stats.search_steps);
  return {{"trial", trial},
          {"device", stats.name},
          {"reads", tuning.hold_until_reads},
          {"seconds", stats.search_kernel_seconds},
          {"preparation_seconds", stats.launches.kernel_seconds - stats.search_kernel_seconds},
          {"reads_per_second", reads / stats.search_kernel_seconds},
          {"steps_per_second", steps / stats.search_kernel_seconds},
          {"steps_per_read", steps / reads},
          {"reads_rerun", stats.reads_rerun},
          {"longest_launch_ms", stats.launches.longest_launch_ms}};
}

int run(int argc, char** argv) {
  char** const end = argv + argc;
  char** const dashes = std::find(argv + 1, end, std::string_view("--"));
  if (dashes == end || dashes == argv + 1) throw InputError(kUsage);
  const AlignCommand command = parse_align_command(static_cast<int>(end - dashes), dashes);
  if (command.action != AlignCommand::Action::kAlign) throw InputError(kUsage);
  const AlignOptions& options = command.options;
  const IndexFiles index = open_index(locate_index(options.index_prefix, options.large_index),
                                      {.mirror = true, .text = options.input.may_hold_pairs()});
  const IndexImage image(index);
  const std::deque<ReadBatch> batches = load_reads(options);
  if (batches.empty()) throw InputError("there are no reads to time");
  for (char** trial = argv + 1; trial != dashes; ++trial) {
    std::puts(run_trial(*trial, options, image, batches).dump().c_str());
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace
}  // namespace gpualign

int main(int argc, char** argv) {
  return gpualign::run_program("gpualign-kernel-bench", [&] { return gpualign::run(argc, argv); });
}
