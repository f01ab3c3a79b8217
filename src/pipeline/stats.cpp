#include <nlohmann/json.hpp>

#include "gpualign/report.hpp"

namespace gpualign {
namespace {

using Json = nlohmann::ordered_json;

Json counts_json(const ReadCounts& counts) {
  return {{"reads", counts.reads},
          {"aligned", counts.reads - counts.unaligned},
          {"unaligned", counts.unaligned},
          {"over_limit", counts.over_limit},
          {"too_short", counts.too_short},
          {"cut_short", counts.cut_short},
          {"single_alignments", counts.single_alignments},
          {"paired_alignments", counts.paired_alignments}};
}

Json stages_json(const StageSeconds& stages) {
  return {{"read", stages.read},       {"parse", stages.parse},   {"submit", stages.submit},
          {"collect", stages.collect}, {"format", stages.format}, {"write", stages.write}};
}

Json device_json(const DeviceStats& device) {
  return {{"name", device.name},
          {"launches", device.launches.launches},
          {"kernel_seconds", device.launches.kernel_seconds},
          {"search_kernel_seconds", device.search_kernel_seconds},
          {"longest_launch_ms", device.launches.longest_launch_ms},
          {"longest_launch_kernel", device.launches.longest_launch_kernel},
          {"search_steps", device.search_steps},
          {"reads_rerun", device.reads_rerun},
          {"peak_memory_bytes", device.peak_memory_bytes}};
}

}  // namespace

std::string stats_json(const RunStats& stats) {
  Json devices = Json::array();
  for (const DeviceStats& device : stats.devices) devices.push_back(device_json(device));
  std::vector<std::string> warnings = stats.result.alerts;
  warnings.insert(warnings.end(), stats.result.warnings.begin(), stats.result.warnings.end());
  const Json all = {{"version", GPUALIGN_VERSION},
                    {"counts", counts_json(stats.result.counts)},
                    {"output_bytes", stats.result.output_bytes},
                    {"threads", stats.threads},
                    {"total_seconds", stats.total_seconds},
                    {"index_seconds", stats.index_seconds},
                    {"stage_seconds", stages_json(stats.result.stages)},
                    {"peak_host_memory_bytes", peak_host_memory_bytes()},
                    {"devices", devices},
                    {"reads_finished_on_cpu", stats.result.reads_finished_on_cpu},
                    {"warnings", warnings}};
  // Warnings quote names, which need not be UTF-8.
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gpualign
