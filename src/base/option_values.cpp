// The values that options take, and the options for devices.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "gpualign/command_line.hpp"
#include "gpualign/error.hpp"
#include "util/text.hpp"

namespace gpualign {
namespace {

constexpr double kLeastKernelMs = 1;
constexpr double kMostKernelMs = 3'600'000;

[[noreturn]] void reject(std::string_view text, const std::string& wanted) {
  throw InputError("expected " + wanted + ", not '" + std::string(text) + "'");
}

// Takes the number that `text` starts with off it. NaN if there is none.
double take_decimal(std::string_view& text) {
  double value = NAN;
  const char* end =
      std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed).ptr;
  text.remove_prefix(end - text.data());
  return value;
}

double parse_kernel_ms(std::string_view text) {
  std::string_view rest = text;
  const double value = take_decimal(rest);
  if (!rest.empty() || !(value >= kLeastKernelMs && value <= kMostKernelMs)) {
    reject(text, "milliseconds from 1 to 3600000");
  }
  return value;
}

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
    if (device.ordinals.empty()) reject(text, "auto, gpu, cpu, all or GPU numbers such as 0,1");
  }
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const char* end = text.data() + text.size();
  std::int64_t value = 0;
  const auto result = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (result.ec != std::errc() || result.ptr != end || value < least || value > most) {
    reject(text, "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }
  return value;
}

std::uint64_t parse_byte_size(std::string_view text) {
  std::string_view rest = text;
  const double count = take_decimal(rest);
  std::string unit(rest);
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::toupper(c); });
  double scale = 1;
  for (const std::string prefix : {"K", "M", "G", "T"}) {
    scale *= 1024;
    if (unit != prefix && unit != prefix + "B" && unit != prefix + "IB") continue;
    if (const double bytes = count * scale; bytes >= 1 && bytes < 0x1p63) {
      return static_cast<std::uint64_t>(bytes);
    }
  }
  reject(text, "a size with its unit, such as 7G or 500M");
}

std::vector<std::string> split_commas(std::string_view list) {
  std::vector<std::string> entries;
  while (!list.empty()) {
    if (const auto entry = take_until(list, ','); !entry.empty()) entries.emplace_back(entry);
  }
  return entries;
}

std::vector<std::string> split_file_list(std::string_view list) {
  constexpr std::size_t kMostParts = 8;
  const auto is_file = [](const std::string& path) {
    std::error_code absent;
    return std::filesystem::exists(path, absent) && !std::filesystem::is_directory(path, absent);
  };
  const std::vector<std::string> parts = split_commas(list);
  std::vector<std::string> files;
  for (std::size_t first = 0, last = 0; first < parts.size(); first = ++last) {
    std::string name = parts[first];
    while (!is_file(name) && ++last < std::min(first + kMostParts, parts.size()))
      name += "," + parts[last];
    if (!is_file(name)) name = parts[last = first];
    files.push_back(name);
  }
  return files;
}

void CommandLine::device_options(DeviceOptions& target) {
  option("--device", "WHICH", "auto (default), gpu, cpu, all, or GPU numbers such as 0,1",
         [&target](const std::string& text) { parse_device(text, target); });
  option("--gpu-memory", "SIZE", "use at most this much of each GPU, as 7G or 500M",
         [&target](const std::string& text) { target.memory_cap_bytes = parse_byte_size(text); });
  option("--kernel-ms", "MS", "end every kernel launch within this time (100)",
         [&target](const std::string& text) { target.kernel_ms = parse_kernel_ms(text); });
}

}  // namespace gpualign
