// Builds indexes for tests, and makes reads for them. Link gpualign_build.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

#include "index/builder/builder.hpp"
#include "index/index_image.hpp"
#include "reads/input_options.hpp"
#include "support/sequences.hpp"

namespace gpualign::testing {

struct IndexSettings {
  bool large = false;
  unsigned offset_rate = 2;
  unsigned ftab_bases = 2;
};

inline IndexLocation build_small_index(const std::string& prefix,
                                       const std::vector<std::string>& sequences,
                                       IndexSettings settings = {}) {
  build::BuildOptions options;
  options.inputs = sequences;
  options.inputs_are_sequences = true;
  options.prefix = prefix;
  options.large_index = settings.large;
  options.offset_rate = settings.offset_rate;
  options.ftab_bases = settings.ftab_bases;
  options.device.kind = DeviceOptions::Kind::kCpu;
  build::Console console(stderr, true);
  build::build_index(options, {.memory_bytes = std::uint64_t{1} << 32, .open_gpu = {}}, console);
  return {prefix, {.large = settings.large}};
}

// Diverged copies on both strands, tandem arrays and gaps.
inline std::vector<std::string> repetitive_genome() {
  std::mt19937 random(1);
  const std::string family = random_bases(150, 2);
  std::vector<std::string> sequences(3);
  for (unsigned i = 0; i < 12; ++i) {
    const std::string copy = mutated(family, i, random);
    sequences[i % 3] += random_bases(40, 3 + i) + (i % 4 == 0 ? reverse_complement(copy) : copy) +
                        (i % 5 == 0 ? "NNN" + repeated("AC", 100) : "");
  }
  return sequences;
}

// As -c takes them, with errors, Ns and all qualities.
inline InputOptions reads_from(const std::vector<std::string>& genome, unsigned count,
                               bool paired) {
  std::mt19937 random(count);
  const auto sequenced = [&](const std::string& fragment) {
    const std::size_t length = 12 + random() % 28;
    std::string entry = mutated(fragment.substr(0, length), random() % 4, random) + ":";
    for (std::size_t i = 0; i < length; ++i) entry += "!#+5?II"[random() % 7];
    return entry;
  };
  InputOptions input;
  input.format = ReadFormat::kCommandLine;
  for (unsigned i = 0; i < count; ++i) {
    const std::string& sequence = genome[i % genome.size()];
    std::string fragment = sequence.substr(random() % (sequence.size() - 100), 100);
    if (i % 2 == 0) fragment = reverse_complement(fragment);
    input.reads.push_back(sequenced(fragment));
    if (paired) input.mates.push_back(sequenced(reverse_complement(fragment)));
  }
  return input;
}

}  // namespace gpualign::testing
