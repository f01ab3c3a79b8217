// Any six files give an InputError, or an index on which every search and walk ends, stays within
// its tables and reports places within the references. The first two bytes of the input choose the
// kind of index and the search. The files follow, each after kSeparator.
#include <cstdlib>

#include "aligners/bowtie1/hit_range.hpp"
#include "support/host_search.hpp"
#include "support/scratch_folder.hpp"
#include "support/sequences.hpp"

namespace gpualign::testing {
namespace {

constexpr std::string_view kSeparator = "<file>";

void require(bool holds) {
  if (!holds) std::abort();
}

IndexLocation write_files(const ScratchFolder& folder, IndexLayout layout, std::string_view rest) {
  for (const char* part : {"1", "2", "3", "4", "rev.1", "rev.2"}) {
    rest.remove_prefix(std::min(rest.size(), kSeparator.size()));
    const std::string_view content = rest.substr(0, rest.find(kSeparator));
    folder.write(IndexLocation{"x", layout}.path(part), content);
    rest.remove_prefix(content.size());
  }
  return {folder.path("x"), layout};
}

// Short reads and a short seed match in any text.
PackedJob make_job(std::uint8_t choice) {
  SearchOptions options;
  options.mismatches = choice & 3;
  options.seeded = (choice & 4) != 0;
  options.best = (choice & 8) != 0;
  options.allow_contain = (choice & 16) != 0;
  options.report_limit = (choice & 32) != 0 ? kUnlimited : 5;
  options.seed_length = 5;
  options.max_penalty = options.report_limit == kUnlimited ? 70 : 2000;
  options.pair_tries = 4;
  InputOptions input;
  input.format = ReadFormat::kCommandLine;
  input.reads = {"AAAAA", "ACNGTT", random_bases(7, choice), random_bases(35, choice)};
  if ((choice & 64) != 0) input.mates = {input.reads.rbegin(), input.reads.rend()};
  return {options, input};
}

void check_places(const IndexFiles& files, const PackedJob& job, const bowtie1::JobOutput& output) {
  for (std::size_t i = 0; i < output.reads.size(); ++i) {
    const bowtie1::ReadResult& result = output.reads[i];
    const auto words = std::span(output.words).subspan(result.first_word, result.words);
    for_each_range(words, [&](const HitRange& record) {
      const std::uint64_t length =
          job.read(i).mate(record.has(bowtie1::HitRangeHeader::kSecondMate) ? 1 : 0).length();
      for (std::uint32_t place = 0; place < record.place_count(); ++place) {
        require(record.position(place) + length <=
                files.references.at(record.reference(place)).length);
      }
      for (std::uint64_t nth = 0; nth < record.deferred_count(); ++nth) {
        require(record.deferred_row(nth) <= files.text_length());
      }
    });
  }
}

void try_index(std::uint8_t kind, std::uint8_t search_choice, std::string_view files) {
  static const ScratchFolder folder;
  const IndexLayout layout{.large = (kind & 1) != 0, .bowtie2 = (kind & 2) != 0};
  const IndexNeeds needs{.mirror = (search_choice & 7) != 0, .text = (search_choice & 64) != 0};
  std::optional<LoadedIndex> index;
  try {
    index.emplace(write_files(folder, layout, files), needs);
  } catch (const InputError&) {
    return;
  }
  index->host.add_kmer_tables(kind >> 2 & 3, 1);
  const IndexView& view = index->host.view();
  const PackedJob job = make_job(search_choice);
  check_places(index->files, job, run_job(view, job, 4096));
  for (std::uint64_t i = 0; i <= 16; ++i) {
    const bool mirror = needs.mirror && i % 2 != 0;
    require(locate_row(view, view.text_length * i / 16, mirror) <= view.text_length);
  }
}

}  // namespace
}  // namespace gpualign::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size >= 2) {
    gpualign::testing::try_index(data[0], data[1],
                                 {reinterpret_cast<const char*>(data) + 2, size - 2});
  }
  return 0;
}
