#include <nlohmann/json.hpp>

#include "base/system.hpp"
#include "index/builder/builder.hpp"

namespace gpualign::build {

std::string stats_json(const BuildStats& stats) {
  const auto& [forward, mirror] = stats.directions;
  const LaunchStats& launches = stats.device.launches;
  const nlohmann::ordered_json json = {
      {"version", GPUALIGN_VERSION},
      {"bases", stats.bases},
      {"sequences", stats.sequences},
      {"fragments", stats.fragments},
      {"large_index", stats.large_index},
      {"threads", stats.threads},
      {"device", stats.device.name},
      {"sorted_on", {{"forward", forward.device}, {"mirror", mirror.device}}},
      {"seconds",
       {{"total", stats.total_seconds},
        {"read", stats.read_seconds},
        {"sort_forward", forward.sort_seconds},
        {"sort_mirror", mirror.sort_seconds},
        {"write_text", stats.write_text_seconds},
        {"write_forward", forward.write_seconds},
        {"write_mirror", mirror.write_seconds},
        {"kernels", launches.kernel_seconds}}},
      {"launches", launches.launches},
      {"longest_launch_ms", launches.longest_launch_ms},
      {"longest_launch_kernel", launches.longest_launch_kernel},
      {"peak_host_memory_bytes", peak_host_memory_bytes()},
      {"peak_gpu_memory_bytes", stats.device.peak_memory_bytes}};
  return json.dump(2) + "\n";
}

}  // namespace gpualign::build
