#include "reads/trim_stage.hpp"

#include <algorithm>

#include "base/system.hpp"
#include "base/text.hpp"
#include "reads/encodings.hpp"
#include "reads/faults.hpp"
#include "trimming/adapter_census.hpp"
#include "trimming/trimmer.hpp"

namespace gpualign::reads {
namespace {

using trimming::RawRead;

// Narrows the fields of one batch. Text that the file does not hold goes to a buffer of its own.
class FieldEditor {
 public:
  FieldEditor(const InputOptions& input, BatchContent& batch)
      : batch_(batch),
        text_(batch.buffers[BatchContent::kTrimmed]),
        fastq_(is_fastq(input.format)) {
    text_.clear();
  }

  // Joins wrapped lines, in FASTA without their blanks. Views of the buffer last until the next
  // call of this or `rewrite_record`.
  void unwrap(Fields& fields) {
    for (Span* span : {&fields.name, &fields.bases, &fields.qualities}) {
      const std::string_view text = without_line_ends(batch_.view(*span));
      span->size = static_cast<std::uint32_t>(text.size());
      if (span == &fields.name || all_bytes(text, [](auto bytes) { return bytes > ' '; })) continue;
      *span = commit(std::remove_copy_if(text.begin(), text.end(), text_.room(text.size()),
                                         fastq_ ? is_line_end : is_whitespace));
    }
    if (fastq_ && fields.bases.size != fields.qualities.size) {
      throw RecordFault(describe_counts(fields.bases.size, fields.qualities.size));
    }
  }

  [[nodiscard]] RawRead view(const Fields& fields) const {
    return {batch_.view(fields.name), batch_.view(fields.bases),
            fastq_ ? batch_.view(fields.qualities) : ""};
  }

  void narrow(Fields& fields, const RawRead& kept) const {
    const auto length = static_cast<std::uint32_t>(kept.bases.size());
    const auto skipped =
        length == 0
            ? 0
            : static_cast<std::uint32_t>(kept.bases.data() - batch_.view(fields.bases).data());
    fields.bases = {fields.bases.start + skipped, length};
    if (fastq_) fields.qualities = {fields.qualities.start + skipped, length};
  }

  void rewrite_record(Fields& fields) {
    char* out = text_.room(fields.name.size + 2 * fields.bases.size + sizeof "@\n\n+\n\n");
    const RawRead read = view(fields);
    const auto add = [&out](auto... texts) {
      ((out = std::ranges::copy(std::string_view(texts), out).out), ...);
    };
    add(fastq_ ? "@" : ">", read.name, "\n", read.bases, "\n");
    if (fastq_) add("+\n", read.qualities, "\n");
    fields.record = commit(out);
  }

 private:
  Span commit(const char* end) {
    const auto start = static_cast<std::uint32_t>(text_.size());
    text_.end_at(end);
    return {BatchContent::kTrimmed << Span::kOffsetBits | start,
            static_cast<std::uint32_t>(text_.size()) - start};
  }

  BatchContent& batch_;
  ByteBuffer& text_;
  bool fastq_;
};

}  // namespace

TrimStage::TrimStage(const InputOptions& input, unsigned threads, Cut cut, Label label)
    : input_(input),
      threads_(threads),
      cut_(std::move(cut)),
      label_(std::move(label)),
      trims_in_order_(input.skip > 0 || input.up_to != InputOptions().up_to),
      options_(input.trim) {}

bool TrimStage::next(BatchContent& batch) {
  constexpr std::uint64_t kAll = ~std::uint64_t{0};
  if (!options_) choose_adapter();
  if (!trims_in_order_) {
    const bool found = cut_or_replay(batch, kAll);
    batch.serial = batches_cut_++;
    return found;
  }
  const std::uint64_t end = input_.skip + std::min(input_.up_to, kAll - input_.skip);
  do {
    const bool skipping = reads_kept_ < input_.skip;
    const std::uint64_t wanted = (skipping ? input_.skip : end) - reads_kept_;
    if (wanted == 0 || !cut_or_replay(batch, wanted)) return false;
    trim(batch, end - reads_kept_);
    const std::size_t kept = batch.fields[0].size();
    const auto skipped =
        static_cast<std::ptrdiff_t>(skipping ? std::min<std::uint64_t>(kept, wanted) : 0);
    for (auto& fields : batch.fields) {
      if (!fields.empty()) fields.erase(fields.begin(), fields.begin() + skipped);
    }
    batch.cut_indexes.erase(batch.cut_indexes.begin(), batch.cut_indexes.begin() + skipped);
    batch.first_number = reads_kept_ + skipped;
    reads_kept_ += kept;
  } while (batch.fields[0].empty());
  return true;
}

void TrimStage::finish(BatchContent& batch) {
  if (trims_in_order_) return;
  std::exception_ptr fault;
  try {
    trim(batch, batch.fields[0].size());
  } catch (...) {
    fault = std::current_exception();  // later batches must not wait for this one
  }
  std::unique_lock lock(mutex_);
  numbered_.wait(lock, [&] { return batches_numbered_ == batch.serial; });
  batch.first_number = reads_kept_;
  reads_kept_ += batch.fields[0].size();
  ++batches_numbered_;
  numbered_.notify_all();
  if (fault) std::rethrow_exception(fault);
}

void TrimStage::choose_adapter() {
  using trimming::AdapterCensus;
  try {
    for (std::uint64_t left = AdapterCensus::kSampleReads; left > 0;) {
      BatchContent batch;
      if (!cut_(batch, left)) break;
      left -= batch.fields[0].size();
      held_.push_back(std::move(batch));
      if (held_.back().origins[0].list_index != held_.front().origins[0].list_index) break;
    }
  } catch (const InputError&) {
    fault_after_held_ = std::current_exception();
  }
  std::vector<AdapterCensus> counts(held_.size());
  parallel_for(held_.size(), threads_, [&](std::size_t i) {
    if (held_[i].origins[0].list_index != held_[0].origins[0].list_index) return;
    std::string bases;
    for (const Fields& fields : held_[i].fields[0]) {
      std::erase_if(bases.assign(held_[i].view(fields.bases)), is_line_end);
      counts[i].add(bases);
    }
  });
  AdapterCensus census;
  for (const AdapterCensus& part : counts) census += part;
  const int base = input_.quality_scale == QualityScale::kPhred33 ? 33 : 64;
  const trimming::AdapterChoice choice = census.choose(
      input_.may_hold_pairs(), is_fastq(input_.format) ? std::optional(base) : std::nullopt);
  options_ =
      std::make_shared<const trimming::TrimOptions>(trimming::parse_trim_options(choice.words));
  choice_ = choice.sentence;
}

bool TrimStage::cut_or_replay(BatchContent& batch, std::uint64_t most) {
  if (held_.empty() && fault_after_held_) std::rethrow_exception(fault_after_held_);
  if (held_.empty()) return cut_(batch, most);
  batch = std::move(held_.front());
  held_.pop_front();
  return true;
}

void TrimStage::trim(BatchContent& batch, std::uint64_t most_kept) {
  auto& [firsts, seconds] = batch.fields;
  const bool paired = !seconds.empty();
  trimming::Trimmer trimmer(*options_);
  FieldEditor editor(input_, batch);
  std::vector<std::uint32_t>& kept = batch.cut_indexes;
  kept.clear();
  for (std::uint32_t i = 0; i < firsts.size() && kept.size() < most_kept; ++i) {
    for (unsigned mate = 0; mate <= unsigned{paired}; ++mate) {
      try {
        editor.unwrap(batch.fields[mate][i]);
      } catch (const RecordFault& fault) {
        throw locate(fault, input_, label_(batch), batch, mate, i,
                     batch.view(batch.fields[mate][i].name));
      }
    }
    std::array<RawRead, 2> reads = {editor.view(firsts[i]),
                                    paired ? editor.view(seconds[i]) : RawRead()};
    if (!(paired ? trimmer.trim(reads[0], reads[1]) : trimmer.trim(reads[0]))) continue;
    for (unsigned mate = 0; mate <= unsigned{paired}; ++mate) {
      editor.narrow(batch.fields[mate][kept.size()] = batch.fields[mate][i], reads[mate]);
    }
    for (unsigned mate = 0; input_.needs_records && mate <= unsigned{paired}; ++mate) {
      editor.rewrite_record(batch.fields[mate][kept.size()]);
    }
    kept.push_back(i);
  }
  firsts.resize(kept.size());
  if (paired) seconds.resize(kept.size());
  const std::lock_guard lock(mutex_);
  statistics_ += trimmer.statistics();
}

}  // namespace gpualign::reads
