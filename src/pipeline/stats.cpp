#include "pipeline/stats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/standard_streams.hpp"
#include "base/text.hpp"

namespace gpualign {
namespace {

using Json = nlohmann::ordered_json;

Json stages_json(const StageSeconds& stages) {
  return {{"read", stages.read},
          {"parse", stages.parse},
          {"submit", stages.submit},
          {"collect", stages.collect},
          {"format", stages.format},
          {"write", stages.write},
          {"sort", stages.sort},
          {"mark", stages.mark},
          {"write_sorted", stages.write_sorted}};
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

std::string RunResult::message_lines(bool quiet) const {
  std::string text;
  for (const std::string& note : notes)
    text += quiet ? "" : "# " + without_control_bytes(note) + "\n";
  for (const std::string& alert : alerts) text += warning_line(alert);
  for (const std::string& warning : warnings) text += quiet ? "" : warning_line(warning);
  return text;
}

std::string time_line(const std::string& label, double seconds) {
  const auto whole = static_cast<unsigned>(std::max(seconds, 0.0));
  return fmt::format("{}: {:02}:{:02}:{:02}\n", label, whole / 3600, whole / 60 % 60, whole % 60);
}

std::string times_after_summary(const RunStats& stats) {
  // Bowtie's "searching" includes loading the index.
  return time_line("Time searching", stats.total_seconds) +
         time_line("Overall time", stats.total_seconds);
}

std::string stats_json(const RunStats& stats) {
  Json counts = Json::object();
  for (const auto& [name, count] : stats.counts) counts[name] = count;
  Json devices = Json::array();
  for (const DeviceStats& device : stats.devices) devices.push_back(device_json(device));
  std::vector<std::string> warnings = stats.result.alerts;
  warnings.insert(warnings.end(), stats.result.warnings.begin(), stats.result.warnings.end());
  const Json all = {{"version", GPUALIGN_VERSION},
                    {"counts", counts},
                    {"output_bytes", stats.result.output_bytes},
                    {"spilled_runs", stats.result.spilled_runs},
                    {"threads", stats.threads},
                    {"kernel_ms", stats.kernel_ms},
                    {"total_seconds", stats.total_seconds},
                    {"index_seconds", stats.index_seconds},
                    {"stage_seconds", stages_json(stats.result.stages)},
                    {"peak_host_memory_bytes", peak_host_memory_bytes()},
                    {"devices", devices},
                    {"reads_finished_on_cpu", stats.reads_finished_on_cpu},
                    {"warnings", warnings}};
  // Warnings quote names, which need not be UTF-8.
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace gpualign
