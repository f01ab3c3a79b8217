#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "reads/read_source.hpp"

namespace gpualign::testing {

// Everything that a ReadSource gives.
struct Drained {
  std::vector<std::string> reads;  // "name|bases|qualities", a mate after " & "
  std::string records;             // of single reads and first mates
  std::string mate_records;
  std::vector<std::size_t> batch_sizes;
  std::vector<std::string> warnings;
  std::string error;
};

inline std::string describe(const ReadView& read) {
  return std::string(read.name).append("|").append(read.bases).append("|").append(read.qualities);
}

template <class Visit>
Drained drain(const InputOptions& options, std::uint32_t batch_reads, Visit visit_batch) {
  Drained all;
  try {
    ReadSource source(options, batch_reads, 2);
    ReadBatch batch;
    while (source.next(batch)) {
      source.parse(batch);
      visit_batch(batch);
      all.batch_sizes.push_back(batch.size());
      for (std::size_t i = 0; i < batch.size(); ++i) {
        all.reads.push_back(describe(batch.read(i)));
        all.records += batch.read(i).record;
        if (!batch.is_pair(i)) continue;
        all.reads.back() += " & " + describe(batch.read(i, 1));
        all.mate_records += batch.read(i, 1).record;
      }
    }
    all.warnings = source.warnings();
  } catch (const InputError& error) {
    all.error = error.what();
  }
  return all;
}

inline Drained drain(const InputOptions& options, std::uint32_t batch_reads = 1000) {
  return drain(options, batch_reads, [](const ReadBatch&) {});
}

}  // namespace gpualign::testing
