// A whole build: read the reference, sort both directions, write the files.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "index/builder/build_options.hpp"
#include "index/builder/console.hpp"
#include "index/builder/transform.hpp"

namespace gpualign::build {

struct DirectionStats {
  std::string device;  // "cpu" or "gpu"; empty with --justref
  double sort_seconds = 0;
  double write_seconds = 0;
};

// Stages overlap, so their seconds need not add up to the total.
struct BuildStats {
  std::uint64_t bases = 0;
  std::uint64_t sequences = 0;
  std::uint64_t fragments = 0;
  bool large_index = false;
  unsigned threads = 0;
  double read_seconds = 0;
  double write_text_seconds = 0;
  std::array<DirectionStats, 2> directions;  // forward, mirror
  double total_seconds = 0;
  DeviceStats device;
};

// What a build asks of the machine. Tests stand in for it.
struct Host {
  std::uint64_t memory_bytes = 0;
  std::function<std::unique_ptr<GpuSorter>(const DeviceOptions&)> open_gpu;
};

// No file takes its name unless all are whole. A kill leaves the earlier index, the new one, or
// files that do not open.
BuildStats build_index(const BuildOptions& options, const Host& host, Console& console);

}  // namespace gpualign::build
