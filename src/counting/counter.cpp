#include "counting/counter.hpp"

#include "counting/assignment.hpp"
#include "records/bam_view.hpp"

namespace gpualign::counting {
namespace {

void count_by_reference(std::string_view run, SampleCounts& counts) {
  for (const BamView record : BamRecords(run)) {
    const bool mapped = !record.has(bam::kUnmapped) && record.reference() >= 0;
    if (mapped) counts.rows[record.reference()] += SampleCounts::kOneRead;
    counts.note(mapped ? Status::kAssigned : Status::kUnmapped);
  }
}

}  // namespace

void Counter::add(std::string_view run, std::uint64_t run_number) {
  std::list<SampleCounts> own;
  {
    const std::lock_guard lock(mutex_);
    if (!idle_counts_.empty()) own.splice(own.end(), idle_counts_, idle_counts_.begin());
  }
  if (own.empty()) own.push_back({std::vector<std::uint64_t>(table_.rows())});
  count(run, run_number, own.front());
  const std::lock_guard lock(mutex_);
  idle_counts_.splice(idle_counts_.begin(), own);
}

void Counter::count(std::string_view run, std::uint64_t run_number, SampleCounts& counts) {
  const auto& features = table_.features();
  if (!features) return count_by_reference(run, counts);
  Assigner assigner(features->options, features->index, counts);
  if (features->options.count_read_pairs) {
    mates_.add(run, run_number, [&](auto unit) { assigner.count(unit); });
  } else {
    for (const BamView record : BamRecords(run)) assigner.count({&record, 1});
  }
}

SampleCounts Counter::finish() {
  SampleCounts total{std::vector<std::uint64_t>(table_.rows())};
  for (const SampleCounts& counts : idle_counts_) total += counts;
  idle_counts_.clear();
  if (const auto& features = table_.features()) {
    Assigner assigner(features->options, features->index, total);
    mates_.finish([&](auto unit) { assigner.count(unit); });
  }
  return total;
}

}  // namespace gpualign::counting
