// Runs the search on an index in host memory, without a back end. Link gpualign_search.
#pragma once

#include <vector>

#include "cpu/interleaved_search.hpp"
#include "gpualign/read_packing.hpp"
#include "gpualign/search/row_locator.hpp"

namespace gpualign::testing {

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
      : plan(search::make_plan(options, input)) {
    ReadSource source(input, 1 << 15, 1);
    if (source.next(batch)) source.parse(batch);
    const ReadSpan reads{&batch, 0, batch.size()};
    words.resize(packed_words(reads));
    pack_reads(reads, plan.seed_salt, words.data());
  }

  [[nodiscard]] search::PackedRead read(std::size_t i) const {
    return search::PackedRead(&words[words[i]]);
  }

  search::SearchPlan plan;
  ReadBatch batch;
  std::vector<std::uint32_t> words;
};

inline cpu::JobOutput run_job(const search::IndexView& index, const PackedJob& job,
                              std::uint32_t first_arena_bytes) {
  const search::Context context{index, job.plan};
  cpu::JobOutput output;
  output.reads.resize(job.batch.size());
  output.word_limit = kUnlimited;
  search::with_engine(context, [&]<typename Engine>(std::type_identity<Engine>) {
    cpu::InterleavedSearch<Engine>(context, job.words.data(), output, first_arena_bytes).run();
  });
  return output;
}

inline std::uint64_t locate_row(const search::IndexView& index, std::uint64_t row, bool mirror) {
  search::RowQuery query{row, mirror ? 1U : 0U};
  search::with_row_type(index.large, [&]<typename Row>(Row) {
    search::RowLocator<Row> locator;
    for (locator.start(index, query); locator.busy();) locator.step(index);
  });
  return query.row;
}

}  // namespace gpualign::testing
