#include "cuda/runtime/devices.hpp"

namespace gpualign {
namespace {

void parse_device(std::string_view text, DeviceOptions& device) {
  using Kind = DeviceOptions::Kind;
  device.ordinals.clear();
  if (text == "auto") {
    device.kind = Kind::kAuto;
  } else if (text == "cpu") {
    device.kind = Kind::kCpu;
  } else if (text == "all") {
    device.kind = Kind::kAllGpus;
  } else {
    device.kind = Kind::kGpu;
    if (text == "gpu") return;
    if (text.find_first_not_of("0123456789,") == std::string_view::npos) {
      for (const std::string& entry : split_commas(text)) {
        device.ordinals.push_back(
            static_cast<int>(parse_integer(entry, 0, std::numeric_limits<int>::max())));
      }
    }
    if (device.ordinals.empty()) {
      throw InputError("expected auto, gpu, cpu, all or GPU numbers such as 0,1, not '" +
                       std::string(text) + "'");
    }
  }
}

}  // namespace

void declare_device_options(CommandLine& line, DeviceOptions& options) {
  line.option("--device", "WHICH", "auto (default), gpu, cpu, all, or GPU numbers such as 0,1",
              [&options](const std::string& text) { parse_device(text, options); });
  line.option(
      "--gpu-memory", "SIZE", "use at most this much of each GPU, as 7G or 500M",
      [&options](const std::string& text) { options.memory_cap_bytes = parse_byte_size(text); });
  line.option("--kernel-ms", "MS", "end every kernel launch within this time (100)",
              [&options](const std::string& text) {
                options.kernel_ms = parse_decimal(text, 1, 3'600'000, "milliseconds");
              });
}

}  // namespace gpualign
