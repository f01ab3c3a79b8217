#include "trimming/trimmer.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>
#include <cstdlib>

namespace gpualign::trimming {
namespace {

constexpr unsigned bit(Filter filter) {
  return 1U << static_cast<unsigned>(filter);
}

// These two take off as many as there are.
void drop_front(RawRead& read, std::size_t count) {
  read.bases.remove_prefix(std::min(count, read.bases.size()));
  read.qualities.remove_prefix(std::min(count, read.qualities.size()));
}

void drop_back(RawRead& read, std::size_t count) {
  read.bases.remove_suffix(std::min(count, read.bases.size()));
  read.qualities.remove_suffix(std::min(count, read.qualities.size()));
}

// How many bases to cut from an end. `shortfall(i)` is by how much the i-th from that end is
// below the cutoff.
template <typename Shortfall>
std::size_t poor_end(std::size_t size, const Shortfall& shortfall) {
  std::int64_t sum = 0;
  std::int64_t peak = 0;
  std::size_t cut = 0;
  for (std::size_t i = 0; i < size; ++i) {
    sum += shortfall(i);
    if (sum < 0) break;
    if (sum > peak) cut = i + 1;
    peak = std::max(peak, sum);
  }
  return cut;
}

// The length of the run of `letter`, with up to a fifth of others, at which the bases begin.
template <typename Iterator>
std::size_t homopolymer(Iterator bases, std::int64_t size, char letter) {
  constexpr std::int64_t kShortest = 3;
  std::int64_t others = 0;
  std::int64_t peak = 0;
  std::int64_t cut = 0;
  // Stops once even a rest of only that letter could not give a longer run.
  for (std::int64_t length = 1; length <= size && 5 * others <= size; ++length) {
    others += *bases++ != letter;
    const std::int64_t score = length - 3 * others;
    if (score > peak && 5 * others <= length) {
      peak = score;
      cut = length;
    }
  }
  return cut < kShortest ? 0 : cut;
}

bool has_too_many_n(std::string_view bases, double most) {
  const auto count = static_cast<double>(
      std::ranges::count_if(bases, [](char base) { return base == 'N' || base == 'n'; }));
  if (most >= 1) return count > most;
  return !bases.empty() && count / static_cast<double>(bases.size()) > most;
}

bool failed_casava(std::string_view name) {
  const std::size_t blank = name.find(' ');
  return blank != name.npos && name.size() > blank + 2 && name.substr(blank + 2).starts_with(":Y:");
}

}  // namespace

// What one adapter would remove from each end.
struct Trimmer::Finding {
  struct End {
    bool found = false;
    int length = 0;
    int errors = 0;
  };

  void add(const Match& match, Side side, std::size_t size) {
    if (side == Side::kFront || (side == Side::kEither && match.start == 0)) {
      front = {true, match.end, match.errors};
    } else {
      back = {true, static_cast<int>(size) - match.start, match.errors};
    }
    score += match.score;
  }

  static Finding of(const Adapter& adapter, Searches& searches, std::string_view bases) {
    Finding finding;
    if (const auto match = searches.first.find(bases)) {
      finding.add(*match, adapter.first.side, bases.size());
    } else if (adapter.first.required) {
      return {};
    }
    if (!adapter.second || !searches.second) return finding;
    bases.remove_prefix(finding.front.length);
    if (const auto match = searches.second->find(bases)) {
      finding.add(*match, Side::kBack, bases.size());
    } else if (adapter.second->required) {
      return {};
    }
    return finding;
  }

  [[nodiscard]] bool found() const { return front.found || back.found; }
  [[nodiscard]] int errors() const { return front.errors + back.errors; }
  [[nodiscard]] bool beats(const Finding& other) const {
    if (!found() || !other.found()) return found();
    return score > other.score || (score == other.score && errors() < other.errors());
  }

  End front;
  End back;
  int score = 0;
};

Trimmer::Trimmer(const TrimOptions& options) : options_(options) {
  for (unsigned mate = 0; mate < 2; ++mate) {
    const MateOptions& own = options.mates[mate];
    const MateOptions& other = options.mates[1 - mate];
    for (const Adapter& adapter : own.adapters) {
      searches_[mate].push_back({AdapterSearch(adapter.first), std::nullopt});
      if (adapter.second) searches_[mate].back().second.emplace(*adapter.second);
    }
    statistics_.mates[mate].adapters.resize(own.adapters.size());

    unsigned& decisive = decisive_[mate];
    if (options.pair_filter == PairFilter::kAny ||
        (options.pair_filter == PairFilter::kFirst && mate == 0)) {
      decisive = ~0U;
    }
    if (!other.min_length) decisive |= bit(Filter::kTooShort);
    if (!other.max_length) decisive |= bit(Filter::kTooLong);
    if (own.adapters.empty() || other.adapters.empty()) decisive &= ~bit(Filter::kUntrimmed);
  }
}

bool Trimmer::trim(RawRead& read) {
  if (!count(trim_mate(0, read))) return false;
  statistics_.mates[0].output_bases += read.bases.size();
  return true;
}

bool Trimmer::trim(RawRead& first, RawRead& second) {
  const unsigned one = trim_mate(0, first);
  const unsigned two = trim_mate(1, second);
  if (!count((one & two) | (one & decisive_[0]) | (two & decisive_[1]))) return false;
  statistics_.mates[0].output_bases += first.bases.size();
  statistics_.mates[1].output_bases += second.bases.size();
  return true;
}

bool Trimmer::count(unsigned failed) {
  ++statistics_.reads;
  if (failed != 0) ++statistics_.discarded[std::countr_zero(failed)];
  return failed == 0;
}

unsigned Trimmer::trim_mate(unsigned mate, RawRead& read) {
  const MateOptions& own = options_.mates[mate];
  MateStatistics& statistics = statistics_.mates[mate];
  statistics.input_bases += read.bases.size();
  drop_front(read, own.cut_front);
  drop_back(read, own.cut_back);
  if (options_.nextseq_cutoff || own.quality) trim_by_quality(mate, read);

  int rounds = 0;
  while (rounds < options_.rounds && remove_best_adapter(mate, read)) ++rounds;
  statistics.with_adapter += rounds > 0;

  if (options_.poly_a) {
    const auto size = static_cast<std::int64_t>(read.bases.size());
    if (mate == 0) drop_back(read, homopolymer(read.bases.rbegin(), size, 'A'));
    if (mate == 1) drop_front(read, homopolymer(read.bases.begin(), size, 'T'));
    statistics.poly_a_bases += size - read.bases.size();
  }
  if (own.length) {
    const std::size_t kept = std::min<std::size_t>(std::abs(*own.length), read.bases.size());
    (*own.length < 0 ? drop_front : drop_back)(read, read.bases.size() - kept);
  }
  if (options_.trim_n) {
    drop_front(read, read.bases.find_first_not_of('N'));
    drop_back(read, read.bases.size() - (read.bases.find_last_not_of('N') + 1));
  }
  return failed_filters(mate, read, rounds > 0);
}

void Trimmer::trim_by_quality(unsigned mate, RawRead& read) {
  assert(read.qualities.size() == read.bases.size());
  const std::size_t before = read.bases.size();
  const auto quality = [&](std::size_t i) { return read.qualities[i] - options_.quality_base; };
  if (options_.nextseq_cutoff) {
    const int cutoff = *options_.nextseq_cutoff;
    drop_back(read, poor_end(before, [&](std::size_t i) {
                return read.bases[before - 1 - i] == 'G' ? 1 : cutoff - quality(before - 1 - i);
              }));
  }
  if (const auto& cutoffs = options_.mates[mate].quality) {
    const std::size_t size = read.bases.size();
    const std::size_t head = poor_end(size, [&](auto i) { return cutoffs->front - quality(i); });
    drop_back(read, poor_end(size, [&](auto i) { return cutoffs->back - quality(size - 1 - i); }));
    drop_front(read, head);
  }
  statistics_.mates[mate].quality_trimmed_bases += before - read.bases.size();
}

bool Trimmer::remove_best_adapter(unsigned mate, RawRead& read) {
  const std::vector<Adapter>& adapters = options_.mates[mate].adapters;
  Finding best;
  std::size_t winner = 0;
  for (std::size_t i = 0; i < adapters.size(); ++i) {
    if (const Finding finding = Finding::of(adapters[i], searches_[mate][i], read.bases);
        finding.beats(best)) {
      best = finding;
      winner = i;
    }
  }
  if (!best.found()) return false;
  AdapterStatistics& statistics = statistics_.mates[mate].adapters[winner];
  if (best.front.found) statistics.front.add(best.front.length, best.front.errors);
  if (best.back.found) statistics.back.add(best.back.length, best.back.errors);
  drop_front(read, best.front.length);
  drop_back(read, best.back.length);
  return true;
}

unsigned Trimmer::failed_filters(unsigned mate, const RawRead& read, bool trimmed) const {
  const MateOptions& own = options_.mates[mate];
  unsigned failed = 0;
  const auto fail_if = [&failed](bool fails, Filter filter) { failed |= fails ? bit(filter) : 0; };
  fail_if(own.min_length && read.bases.size() < *own.min_length, Filter::kTooShort);
  fail_if(own.max_length && read.bases.size() > *own.max_length, Filter::kTooLong);
  fail_if(options_.max_n && has_too_many_n(read.bases, *options_.max_n), Filter::kTooManyN);
  fail_if(options_.discard_casava && failed_casava(read.name), Filter::kCasava);
  fail_if(options_.discard_trimmed && trimmed, Filter::kTrimmed);
  fail_if(options_.discard_untrimmed && !trimmed, Filter::kUntrimmed);
  return failed;
}

}  // namespace gpualign::trimming
