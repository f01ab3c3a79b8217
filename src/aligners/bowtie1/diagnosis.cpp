#include "aligners/bowtie1/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "aligners/bowtie1/hit_range.hpp"

namespace gpualign::bowtie1 {
namespace {

constexpr double kLeastUnaligned = 0.2;  // of the run's reads
constexpr double kLeastExplained = 0.3;  // of the sample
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
};
constexpr Adapter kAdapters[] = {{"AGATCGGAAGAG", "Illumina's TruSeq adapter"},
                                 {"TGGAATTCTCGG", "Illumina's small-RNA adapter"},
                                 {"CTGTCTCTTATA", "the Nextera adapter"},
                                 {"TCGTATGCCGTC", "Illumina's early small-RNA adapter"},
                                 {"AACTGTAGGCAC", "the QIAseq miRNA adapter"},
                                 {"CTGTAGGCACCA", "the miRNA cloning linker"},
                                 {"AAGTCGGAGGCC", "MGI's adapter"}};

// Where a read would lie, going by the one exact match of one of its ends.
struct Locus {
  std::uint32_t reference;
  bool reverse;
  std::int64_t start;
  std::int64_t end;
};

// For each read, the places of its first mate's 5' end and of its second's, or else of its 3' end.
using Probes = std::array<std::optional<Locus>, 2>;
using Mates = std::array<std::string, 2>;

std::vector<Probes> probe(const std::vector<Mates>& sample, Backend& backend) {
  InputOptions input;
  input.format = ReadFormat::kCommandLine;
  for (const auto& [first, second] : sample) {
    const std::size_t tail = first.size() - std::min<std::size_t>(first.size(), kProbeBases);
    for (std::string bases : {first, second.empty() ? first.substr(tail) : second}) {
      bases.resize(kProbeBases, 'N');
      input.reads.push_back(bases);
    }
  }
  SearchOptions exact;
  exact.seeded = false;
  exact.mismatches = 0;
  exact.hit_limit = 1;
  const SearchPlan plan = make_plan(exact, input);

  std::vector<Probes> probes(sample.size());
  ReadSource source(input, Diagnosis::kSampledReads, 1);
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
      const std::size_t read = (batch.first_number() + i) / 2,
                        mate = (batch.first_number() + i) % 2;
      const auto length = static_cast<std::int64_t>(sample[read][mate].size());
      const bool reverse = hit.has(HitRangeHeader::kReverse);
      const std::int64_t start = hit.position(0) + (reverse ? kProbeBases - length : 0);
      probes[read][mate] = {hit.reference(0), reverse, start, start + length};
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
  const bool overlap = forward.start < reverse.end && reverse.start < forward.end;
  if (first.reverse == second.reverse) {
    if (search.orientation != MateOrientation::kForwardForward)
      return "have both mates on one strand; add --ff";
  } else if (search.orientation == MateOrientation::kForwardForward ||
             (!overlap && (forward.start < reverse.start) !=
                              (search.orientation == MateOrientation::kForwardReverse))) {
    return overlap || forward.start < reverse.start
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

std::string single_cause(const Probes& ends, const SearchOptions& search) {
  const auto& [five, three] = ends;
  if (five && !(five->reverse ? search.reverse_strand : search.forward_strand)) {
    return fmt::format("match the strand that {0} leaves out; drop {0}",
                       five->reverse ? "--norc" : "--nofw");
  }
  if (five.has_value() != three.has_value()) return five ? kFivePrimeOnly : kThreePrimeOnly;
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

  const auto cause_of = [&](const Mates& mates, const Probes& ends) -> std::string {
    for (const Adapter& adapter : kAdapters) {
      if (mates[0].find(adapter.start) == std::string::npos) continue;
      return fmt::format("hold {0}; add --trim \"-a {1}\"", adapter.name, adapter.start);
    }
    if (std::max(mates[0].size(), mates[1].size()) > longest) {
      return fmt::format(
          "are longer than the longest reference, of {} bases; trim them with -5 and -3", longest);
    }
    if (mates[1].empty()) return single_cause(ends, search_);
    return ends[0] && ends[1] ? pair_cause(*ends[0], *ends[1], search_, input_) : "";
  };
  std::map<std::string, std::size_t> causes;
  for (std::size_t i = 0; i < sample.size(); ++i) ++causes[cause_of(sample[i], probes[i])];
  causes[""] = 0;
  // Errors of sequencing spoil either end, so only a surplus on one side tells of a cause.
  const std::size_t by_chance = std::min(causes[kFivePrimeOnly], causes[kThreePrimeOnly]);
  for (const char* end : {kFivePrimeOnly, kThreePrimeOnly}) causes[end] -= by_chance;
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
