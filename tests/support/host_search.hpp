// Runs the search on an index in host memory, without a back end. Link gpualign_bowtie1_search.
#pragma once

#include <vector>

#include "aligners/bowtie1/interleaved_search.hpp"
#include "aligners/bowtie1/read_packing.hpp"
#include "gpualign/aligners/bowtie1/row_locator.hpp"

namespace gpualign::testing {

using namespace bowtie1;

struct LoadedIndex {
  explicit LoadedIndex(const IndexLocation& location,
                       IndexNeeds needs = {.mirror = true, .text = true}, unsigned threads = 1)
      : files(open_index(location, needs)), image(files), host(image, threads) {}

  IndexFiles files;
  IndexImage image;
  HostIndex host;
};

// The reads of one batch with their plan.
struct PackedJob {
  PackedJob(const SearchOptions& options, const InputOptions& input)
      : plan(bowtie1::make_plan(options, input)) {
    ReadSource source(input, 1 << 15, 1);
    if (source.next(batch)) source.parse(batch);
    const ReadSpan reads{&batch, 0, batch.size()};
    words.resize(packed_words(reads));
    pack_reads(reads, plan.seed_salt, words.data());
  }

  [[nodiscard]] bowtie1::PackedRead read(std::size_t i) const {
    return bowtie1::PackedRead(&words[words[i]]);
  }

  bowtie1::SearchPlan plan;
  ReadBatch batch;
  std::vector<std::uint32_t> words;
};

inline bowtie1::JobOutput run_job(const IndexView& index, const PackedJob& job,
                                  std::uint32_t first_arena_bytes) {
  const bowtie1::Context context{index, job.plan};
  bowtie1::JobOutput output;
  output.reads.resize(job.batch.size());
  output.word_limit = kUnlimited;
  bowtie1::with_engine(context, [&]<typename Engine>(std::type_identity<Engine>) {
    bowtie1::InterleavedSearch<Engine>(context, job.words.data(), output, first_arena_bytes).run();
  });
  return output;
}

inline std::uint64_t locate_row(const IndexView& index, std::uint64_t row, bool mirror) {
  bowtie1::RowQuery query{row, mirror ? 1U : 0U};
  with_row_type(index.large, [&]<typename Row>(Row) {
    bowtie1::RowLocator<Row> locator;
    for (locator.start(index, query); locator.busy();) locator.step(index);
  });
  return query.row;
}

}  // namespace gpualign::testing
