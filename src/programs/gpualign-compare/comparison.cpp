#include "programs/gpualign-compare/comparison.hpp"

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "base/error.hpp"
#include "base/system.hpp"
#include "programs/gpualign-compare/sam_lines.hpp"

namespace gpualign::compare {
namespace {

using Header = std::vector<std::string>;

std::optional<LinePair> first_difference(const Header& first, const Header& second) {
  const auto [left, right] =
      std::mismatch(first.begin(), first.end(), second.begin(), second.end());
  if (left == first.end() && right == second.end()) return std::nullopt;
  return LinePair{left == first.end() ? "" : *left, right == second.end() ? "" : *right};
}

// Takes the records of `name` from the front of a sorted range.
Group take_group(Group& rest, std::uint64_t name) {
  const auto begin = rest.begin;
  while (rest.begin != rest.end && rest.begin->name == name) ++rest.begin;
  return {begin, rest.begin};
}

class Comparer {
 public:
  explicit Comparer(const Request& request) : request_(request) {}

  Comparison run() {
    std::array<Header, 2> headers;
    // Two threads whatever -p says: one program may be writing both files as pipes.
    parallel_for(2, 2, [&](std::size_t side) { headers[side] = load(side); });
    result_.header_difference = first_difference(headers[0], headers[1]);

    std::vector<Tally> tallies(RecordTable::kBuckets);
    parallel_for(tallies.size(), request_.threads,
                 [&](std::size_t bucket) { tallies[bucket] = judge_bucket(bucket); });
    for (const Tally& tally : tallies) result_.reads.add(tally);

    wanted_examples_ = std::min<std::uint64_t>(request_.examples, result_.reads.disagreements());
    for (std::size_t side = 0; side < 2; ++side) fetch_examples(side);
    return std::move(result_);
  }

 private:
  // Spares the second pass a search of the tables for nearly every read that agrees.
  static constexpr std::size_t kSuspectSlots = std::size_t{1} << 20;

  // An example whose lines are being looked for.
  struct Sought {
    std::size_t example;
    Verdict verdict;
  };

  Header load(std::size_t side) {
    SamLines file(request_.paths[side]);
    std::uint64_t records = 0;
    for (; const auto line = file.next(); ++records) tables_[side].add(digest_of(*line));
    result_.records[side] = records;
    can_read_again_[side] = file.can_be_read_again();
    return file.header();
  }

  Tally judge_bucket(std::size_t index) {
    Bucket& firsts = tables_[0].sort_bucket(index);
    Bucket& seconds = tables_[1].sort_bucket(index);
    std::array<Group, 2> rest = {
        {{firsts.begin(), firsts.end()}, {seconds.begin(), seconds.end()}}};
    Tally tally;
    while (rest[0].size() > 0 || rest[1].size() > 0) {
      std::uint64_t name = ~std::uint64_t{0};
      for (const Group& side : rest) {
        if (side.size() > 0) name = std::min(name, side.begin->name);
      }
      const std::array<Group, 2> groups = {take_group(rest[0], name), take_group(rest[1], name)};
      const Outcome outcome = judge(groups[0], groups[1]).outcome;
      tally.add(outcome);
      if (outcome == Outcome::kIdentical) continue;
      suspects_[name % kSuspectSlots].store(true, std::memory_order_relaxed);
      for (const Group& group : groups) {
        if (group.size() > 0) group.begin->disagrees = true;
      }
    }
    return tally;
  }

  void fetch_examples(std::size_t side) {
    std::size_t lines_missing = std::count_if(
        sought_.begin(), sought_.end(),
        [&](const auto& entry) { return entry.second.verdict.witnesses[side].has_value(); });
    const auto finished = [&] { return sought_.size() == wanted_examples_ && lines_missing == 0; };
    if (finished()) return;
    if (!can_read_again_[side]) {
      result_.examples_incomplete = true;
      return;
    }
    SamLines file(request_.paths[side]);
    for (auto line = file.next(); line && !finished(); line = file.next()) {
      const Digest digest = digest_of(*line);
      if (!suspects_[digest.name % kSuspectSlots]) continue;
      if (!sought_.contains(digest.name)) {
        if (sought_.size() == wanted_examples_ || !disagrees(side, digest.name)) continue;
        if (add_example(name_of(*line), digest.name).witnesses[side]) ++lines_missing;
      }
      const auto& [example, verdict] = sought_.at(digest.name);
      std::string& shown = result_.examples[example].lines[side];
      if (shown.empty() && verdict.witnesses[side] == std::uint64_t{digest.content}) {
        shown = *line;
        --lines_missing;
      }
    }
  }

  bool disagrees(std::size_t side, std::uint64_t name) {
    const Group group = tables_[side].find(name);
    return group.size() > 0 && group.begin->disagrees;
  }

  Verdict add_example(std::string_view name, std::uint64_t name_hash) {
    const Group first = tables_[0].find(name_hash);
    const Group second = tables_[1].find(name_hash);
    const Verdict verdict = judge(first, second);
    sought_[name_hash] = {result_.examples.size(), verdict};
    result_.examples.push_back(
        {std::string(name), verdict.outcome, {first.size(), second.size()}, {}});
    return verdict;
  }

  const Request& request_;
  std::array<RecordTable, 2> tables_;
  std::array<bool, 2> can_read_again_{};
  std::vector<std::atomic<bool>> suspects_ = std::vector<std::atomic<bool>>(kSuspectSlots);
  std::size_t wanted_examples_ = 0;
  std::unordered_map<std::uint64_t, Sought> sought_;  // by name
  Comparison result_;
};

}  // namespace

Comparison compare_files(const Request& request) {
  if (request.paths[0] == "-" && request.paths[1] == "-") {
    throw InputError("only one of the files can be standard input");
  }
  return Comparer(request).run();
}

}  // namespace gpualign::compare
