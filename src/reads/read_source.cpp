#include <algorithm>
#include <deque>
#include <mutex>

#include "base/error.hpp"
#include "base/system.hpp"
#include "reads/faults.hpp"
#include "reads/parser.hpp"
#include "reads/read_source.hpp"
#include "reads/record_stream.hpp"
#include "reads/trim_stage.hpp"

namespace gpualign {
namespace {

using reads::BatchContent;
using reads::RecordFault;
using reads::RecordStream;

// For fewer pairs, a second thread takes longer to start than the mates take to cut.
constexpr std::size_t kMinPairsForTwoThreads = 4096;

void check_options(const InputOptions& options) {
  if (options.format == ReadFormat::kWindows &&
      (options.window_length == 0 || options.window_length > kMaxReadLength ||
       options.window_step == 0)) {
    throw InputError("-F needs a length from 1 to " + std::to_string(kMaxReadLength) +
                     " and a step of at least 1");
  }
  if (!options.mates.empty() && (is_tabbed(options.format) || is_interleaved(options.format))) {
    throw InputError("-1 and -2 cannot be combined with --12 or --interleaved");
  }
  if (std::ranges::count(options.entries(), "-") > 1) {
    throw InputError("standard input ('-') can be read only once");
  }
}

}  // namespace

class ReadSource::State {
 public:
  State(InputOptions options, std::uint32_t batch_reads, unsigned threads)
      : options_(std::move(options)), batch_reads_(std::max(batch_reads, 1U)), threads_(threads) {
    check_options(options_);
    const unsigned sides = options_.mates.empty() ? 1 : 2;
    for (unsigned side = 0; side < sides; ++side) {
      streams_.emplace_back(options_, side, std::max(threads / sides, 1U), stop_.get_token());
    }
    if (!options_.trims()) return;
    trimming_.emplace(options_, threads, std::bind_front(&State::cut, this),
                      std::bind_front(&State::labels, this));
  }

  bool next(BatchContent& batch) {
    if (trimming_) return trimming_->next(batch);
    while (number_ < options_.skip) {
      if (!cut(batch, options_.skip - number_)) return false;
    }
    return cut(batch, options_.up_to - (number_ - options_.skip));
  }

  // After `next` has given false: whether -u left a read out. Spoils the batch.
  bool was_cut_short(BatchContent& batch) {
    return number_ >= options_.skip && number_ - options_.skip == options_.up_to && cut(batch, 1);
  }

  void interrupt() { stop_.request_stop(); }

  void parse(BatchContent& batch) {
    if (trimming_) trimming_->finish(batch);
    const reads::InputNotes notes = reads::parse_batch(options_, labels(batch), batch);
    const std::lock_guard lock(notes_mutex_);
    notes_.add(notes);
  }

  [[nodiscard]] std::optional<double> progress() const {
    std::uint64_t total = 0;
    std::uint64_t done = 0;
    for (const RecordStream& stream : streams_) {
      const std::optional<std::uint64_t> bytes = stream.stored_bytes();
      if (!bytes) return std::nullopt;
      total += *bytes;
      done += stream.stored_bytes_read();
    }
    return done >= total ? 1 : static_cast<double>(done) / static_cast<double>(total);
  }

  [[nodiscard]] std::vector<std::string> warnings() {
    std::vector<std::string> lines;
    const char* none = ": no reads";
    if (options_.bowtie2 && options_.bowtie2->bam) {
      none = is_interleaved(options_.format)
                 ? ": no unaligned pairs"
                 : ": no unaligned single reads; --align-paired-reads takes pairs";
    }
    for (const RecordStream& stream : streams_) {
      for (const std::string& file : stream.empty_files()) lines.push_back(file + none);
    }
    std::ranges::copy(notes_.warnings(options_), std::back_inserter(lines));
    return lines;
  }

  [[nodiscard]] std::vector<std::string> alerts() const {
    std::vector<std::string> lines;
    for (const RecordStream& stream : streams_)
      std::ranges::copy(stream.alerts(), std::back_inserter(lines));
    return lines;
  }

  [[nodiscard]] bool mates_differ() const { return notes_.mates_differ(); }

  [[nodiscard]] const reads::TrimStage* trimming() const {
    return trimming_ ? &*trimming_ : nullptr;
  }

 private:
  [[nodiscard]] std::array<std::string, 2> labels(const BatchContent& batch) const {
    std::array<std::string, 2> files;
    for (std::size_t side = 0; side < streams_.size(); ++side) {
      files[side] = streams_[side].label(batch.origins[side].list_index);
    }
    return files;
  }

  // Cuts between 1 and `most` reads or pairs; false if there are none.
  bool cut(BatchContent& batch, std::uint64_t most) {
    for (auto& fields : batch.fields) fields.clear();
    if (most == 0) return false;
    const std::size_t wanted = std::min<std::uint64_t>(most, batch_reads_);
    const std::size_t count =
        is_interleaved(options_.format) ? cut_interleaved(batch, wanted) : cut_sides(batch, wanted);
    batch.first_number = number_;
    number_ += count;
    return count > 0;
  }

  std::size_t cut_sides(BatchContent& batch, std::size_t wanted) {
    // Pipes need a thread each, whatever -p says: one program may be writing both.
    const bool concurrent = !progress() || (threads_ > 1 && wanted >= kMinPairsForTwoThreads);
    const auto on_each_side = [&](const auto& action, bool at_once) {
      parallel_for(streams_.size(), at_once ? 2 : 1,
                   [&](std::size_t side) { action(streams_[side]); });
    };
    if (number_ == 0) on_each_side([](RecordStream& stream) { stream.open(); }, concurrent);
    const std::size_t planned = records_that_fit(wanted);
    on_each_side([&](RecordStream& stream) { stream.cut(batch, planned); }, concurrent);

    const std::size_t firsts = batch.fields[0].size();
    const std::size_t seconds = streams_.size() == 2 ? batch.fields[1].size() : firsts;
    if (firsts == 0 && seconds == 0) return 0;
    if (firsts == 0 || seconds == 0) refuse_unequal_mates(batch, firsts == 0 ? 1 : 0);
    const std::size_t count = std::min(firsts, seconds);
    for (RecordStream& stream : streams_) stream.keep(batch, count);
    return count;
  }

  std::size_t cut_interleaved(BatchContent& batch, std::size_t wanted) {
    RecordStream& stream = streams_[0];
    auto& [firsts, seconds] = batch.fields;
    stream.open();
    stream.cut(batch, 2 * std::max<std::size_t>(records_that_fit(2 * wanted) / 2, 1));
    if (firsts.empty()) return 0;
    if (firsts.size() == 1) {
      stream.throw_pending_fault();
      refuse_first_record(batch, 0,
                          "it has no mate; --interleaved needs an even number of records");
    }
    const std::size_t pairs = firsts.size() / 2;
    stream.keep(batch, 2 * pairs);
    seconds.resize(pairs);
    for (std::size_t i = 0; i < pairs; ++i) {
      seconds[i] = firsts[2 * i + 1];
      firsts[i] = firsts[2 * i];
    }
    firsts.resize(pairs);
    return pairs;
  }

  // Planned before cutting, so that both mates' files stop at the same record.
  [[nodiscard]] std::size_t records_that_fit(std::size_t wanted) const {
    for (const RecordStream& stream : streams_) {
      const auto fit = static_cast<std::size_t>(reads::kBatchTextBytes / stream.bytes_per_record());
      wanted = std::clamp<std::size_t>(fit, 1, wanted);
    }
    return wanted;
  }

  [[noreturn]] void refuse_unequal_mates(const BatchContent& batch, unsigned longer) const {
    const unsigned shorter = 1 - longer;
    refuse_first_record(batch, longer,
                        "it has no mate: there are fewer reads in -" + std::to_string(shorter + 1) +
                            " (" + streams_[shorter].last_label() + ") than in -" +
                            std::to_string(longer + 1));
  }

  [[noreturn]] void refuse_first_record(const BatchContent& batch, unsigned side,
                                        const std::string& cause) const {
    const reads::Origin origin = batch.origins[side];
    throw reads::locate(RecordFault(cause), streams_[side].label(origin.list_index),
                        origin.records_before + 1,
                        reads::without_line_ends(batch.view(batch.fields[side][0].name)));
  }

  const InputOptions options_;
  const std::uint32_t batch_reads_;
  const unsigned threads_;
  std::stop_source stop_;
  std::deque<RecordStream> streams_;  // one, or one for each mate
  std::uint64_t number_ = 0;          // of the next read or pair
  std::optional<reads::TrimStage> trimming_;

  std::mutex notes_mutex_;
  reads::InputNotes notes_;
};

ReadSource::ReadSource(const InputOptions& options, std::uint32_t batch_reads, unsigned threads) {
  sources_.push_back(std::make_unique<State>(options, batch_reads, threads));
  if (!options.bowtie2) return;
  InputOptions later = options;
  later.bowtie2 = {{}, options.bowtie2->trim_to, options.bowtie2->trims_to_3_end};
  for (const Bowtie2Input::Source& source : options.bowtie2->later_sources) {
    std::tie(later.format, later.reads, later.mates) =
        std::tie(source.format, source.reads, source.mates);
    sources_.push_back(std::make_unique<State>(later, batch_reads, threads));
  }
}

ReadSource::~ReadSource() = default;

bool ReadSource::next(ReadBatch& batch) {
  for (; !sources_[current_]->next(batch.content_); ++current_) {
    if (current_ + 1 == sources_.size() || sources_[current_]->was_cut_short(batch.content_))
      return false;
  }
  batch.content_.source = current_;
  return true;
}

void ReadSource::interrupt() {
  for (const auto& source : sources_) source->interrupt();
}

void ReadSource::parse(ReadBatch& batch) const {
  sources_[batch.content_.source]->parse(batch.content_);
}

std::optional<double> ReadSource::progress() const {
  double sum = 0;
  for (const auto& source : sources_) {
    const std::optional<double> share = source->progress();
    if (!share) return std::nullopt;
    sum += *share;
  }
  return sum / static_cast<double>(sources_.size());
}

std::vector<std::string> ReadSource::warnings() const {
  std::vector<std::string> lines;
  for (const auto& source : sources_)
    std::ranges::move(source->warnings(), std::back_inserter(lines));
  return lines;
}

std::vector<std::string> ReadSource::alerts() const {
  std::vector<std::string> lines;
  for (const auto& source : sources_)
    std::ranges::move(source->alerts(), std::back_inserter(lines));
  return lines;
}

const reads::TrimStage* ReadSource::trimming() const {
  return sources_.front()->trimming();
}

bool ReadSource::mates_differ() const {
  return std::ranges::any_of(sources_, &State::mates_differ);
}

}  // namespace gpualign
