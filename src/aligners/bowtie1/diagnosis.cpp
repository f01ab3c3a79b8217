#include "aligners/bowtie1/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "aligners/bowtie1/hit_range.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr double kLeastUnaligned = 0.2;  // of the run's reads
constexpr double kLeastExplained = 0.2;  // of the sample
constexpr std::size_t kLeastExamples = 10;
// Long enough to be unique in a human genome, and short enough to lie before an adapter.
constexpr std::int64_t kProbeBases = 20;
constexpr std::int64_t kLongestFragment = 50'000;

constexpr const char* kFivePrimeOnly =
    "match at their 5' end only; --trim the adapter or poor bases from the other, or use -3";
constexpr const char* kThreePrimeOnly =
    "match at their 3' end only; trim the barcode or vector from the other with -5";

struct Adapter {
  std::string_view start;
  const char* name;
  std::string_view mate_start = {};  // if it differs
};
constexpr Adapter kAdapters[] = {{"AGATCGGAAGAG", "Illumina's TruSeq adapter"},
                                 {"TGGAATTCTCGG", "Illumina's small-RNA adapter", "GATCGTCGGACT"},
                                 {"CTGTCTCTTATA", "the Nextera adapter"},
                                 {"TCGTATGCCGTC", "Illumina's early small-RNA adapter"},
                                 {"AACTGTAGGCAC", "the QIAseq miRNA adapter"},
                                 {"CTGTAGGCACCA", "the miRNA cloning linker"},
                                 {"AAGTCGGAGGCC", "MGI's adapter", "AAGTCGGATCGT"}};

// Where a read would lie, going by the one exact match of one of its ends.
struct Locus {
  std::uint32_t reference;
  bool reverse;
  std::int64_t start;
  std::int64_t end;
};

struct Ends {
  std::optional<Locus> five_prime;
  std::optional<Locus> three_prime;  // only whether it has one counts
};
using Probes = std::array<Ends, 2>;
using Mates = std::array<std::string, 2>;

std::vector<Probes> probe(const std::vector<Mates>& sample, Backend& backend) {
  InputOptions input;
  input.format = ReadFormat::kCommandLine;
  for (const Mates& mates : sample) {
    for (const std::string& mate : mates) {
      const std::size_t tail = mate.size() - std::min<std::size_t>(mate.size(), kProbeBases);
      for (const std::size_t start : {std::size_t{0}, tail}) {
        input.reads.emplace_back(mate, start).resize(kProbeBases, 'N');
      }
    }
  }
  SearchOptions exact;
  exact.seeded = false;
  exact.mismatches = 0;
  exact.hit_limit = 1;
  const SearchPlan plan = make_plan(exact, input);

  std::vector<Probes> probes(sample.size());
  ReadSource source(input, 4 * Diagnosis::kSampledReads, 1);
  SearchResults results;
  for (ReadBatch batch; source.next(batch);) {
    source.parse(batch);
    const auto job = backend.submit(plan, {&batch, 0, batch.size()}, 0);
    job->wait();
    job->collect(results);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const ReadResult& result = results.reads()[i];
      if (result.hits != 1 || result.flags != 0) continue;
      const HitRange hit(results.words_of(result).data());
      const std::size_t number = batch.first_number() + i, read = number / 4, mate = number / 2 % 2;
      const auto length = static_cast<std::int64_t>(sample[read][mate].size());
      const bool reverse = hit.has(HitRangeHeader::kReverse);
      const std::int64_t start = hit.position(0) + (reverse ? kProbeBases - length : 0);
      Ends& ends = probes[read][mate];
      (number % 2 == 0 ? ends.five_prime : ends.three_prime) =
          Locus{hit.reference(0), reverse, start, start + length};
    }
  }
  return probes;
}

std::string pair_cause(const Locus& first, const Locus& second, const SearchOptions& search,
                       const InputOptions& input) {
  const std::int64_t span = std::max(first.end, second.end) - std::min(first.start, second.start);
  if (first.reference != second.reference || span > kLongestFragment) {
    return "have mates that lie far apart; are the two files out of step, or of different samples?";
  }
  const Locus& forward = first.reverse ? second : first;
  const Locus& reverse = first.reverse ? first : second;
  // Mates that overlap and run past each other's start have read into the adapter.
  const MateOrientation seen = first.reverse == second.reverse  ? MateOrientation::kForwardForward
                               : forward.start <= reverse.start ? MateOrientation::kForwardReverse
                               : forward.start >= reverse.end   ? MateOrientation::kReverseForward
                                                                : search.orientation;
  if (seen != search.orientation) {
    return seen == MateOrientation::kForwardForward ? "have both mates on one strand; add --ff"
           : seen == MateOrientation::kForwardReverse
               ? "have mates that face each other; use --fr"
               : "have mates that face away from each other; add --rf";
  }
  const std::int64_t fragment =
      span +
      2 * (search.orientation == MateOrientation::kReverseForward ? input.trim3 : input.trim5);
  if (fragment > search.max_insert)
    return fmt::format("come from fragments longer than -X {}; raise -X", search.max_insert);
  if (fragment < search.min_insert)
    return fmt::format("come from fragments shorter than -I {}; lower -I", search.min_insert);
  if (!search.allow_contain &&
      span == std::max(first.end - first.start, second.end - second.start)) {
    return "have one mate contained in the other; add --allow-contain";
  }
  return "";
}

// What is wrong with a read, or with either mate, by itself.
std::string read_cause(const Mates& mates, const Probes& probes, std::uint64_t longest_reference,
                       const SearchOptions& search) {
  const bool paired = !mates[1].empty();
  for (const Adapter& adapter : kAdapters) {
    if (mates[0].find(adapter.start) == std::string::npos) continue;
    if (!paired)
      return fmt::format("hold {}; --trim \"-a {}\" removes it", adapter.name, adapter.start);
    return fmt::format("hold {}; they need --trim \"-a {} -A {}\" and --allow-contain",
                       adapter.name, adapter.start,
                       adapter.mate_start.empty() ? adapter.start : adapter.mate_start);
  }
  if (std::max(mates[0].size(), mates[1].size()) > longest_reference) {
    return fmt::format(
        "are longer than the longest reference, of {} bases; trim them with -5 and -3",
        longest_reference);
  }
  for (const auto& [five, three] : probes) {
    if (!paired && five && !(five->reverse ? search.reverse_strand : search.forward_strand)) {
      return fmt::format("match the strand that {0} leaves out; drop {0}",
                         five->reverse ? "--norc" : "--nofw");
    }
    if (five.has_value() != three.has_value()) return five ? kFivePrimeOnly : kThreePrimeOnly;
  }
  return "";
}

}  // namespace

void Diagnosis::keep(std::uint64_t taken, const ReadBatch& batch, std::size_t read) {
  const std::lock_guard lock(mutex_);
  sample_[taken] = {std::string(batch.read(read).bases),
                    std::string(batch.is_pair(read) ? batch.read(read, 1).bases : "")};
}

std::optional<std::string> Diagnosis::explain(const ReadCounts& counts,
                                              std::span<const Reference> references,
                                              Backend& backend) const {
  if (sample_.size() < kLeastExamples ||
      static_cast<double>(counts.unaligned) < kLeastUnaligned * static_cast<double>(counts.reads))
    return std::nullopt;
  std::vector<Mates> sample;
  sample.reserve(sample_.size());
  for (const auto& [taken, mates] : sample_) sample.push_back(mates);
  const std::vector<Probes> probes = probe(sample, backend);
  const std::uint64_t longest =
      std::ranges::max_element(references, {}, &Reference::length)->length;

  std::map<std::string, std::size_t> causes;
  for (std::size_t i = 0; i < sample.size(); ++i) {
    ++causes[read_cause(sample[i], probes[i], longest, search_)];
    const auto &first = probes[i][0].five_prime, &second = probes[i][1].five_prime;
    if (first && second && sample[i][0] != sample[i][1])
      ++causes[pair_cause(*first, *second, search_, input_)];
  }
  causes[""] = 0;
  // Errors of sequencing spoil either end, and the 3' end more, so only a large surplus tells of a
  // cause.
  const std::size_t by_chance = 2 * std::min(causes[kFivePrimeOnly], causes[kThreePrimeOnly]);
  for (const char* end : {kFivePrimeOnly, kThreePrimeOnly})
    causes[end] -= std::min(causes[end], by_chance);
  const auto& [cause, count] =
      *std::ranges::max_element(causes, {}, &decltype(causes)::value_type::second);
  if (count < kLeastExamples ||
      static_cast<double>(count) < kLeastExplained * static_cast<double>(sample.size()))
    return std::nullopt;
  return fmt::format("{}% of the {} did not align, and in a sample {}% of those {}",
                     100 * counts.unaligned / counts.reads,
                     input_.may_hold_pairs() ? "pairs" : "reads", 100 * count / sample.size(),
                     cause);
}

}  // namespace gpualign::bowtie1
