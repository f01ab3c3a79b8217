#include "sorting/record_filter.hpp"

#include <fmt/format.h>
#include <htslib/khash.h>
extern "C" {  // htslib 1.16 omits this
#include <htslib/hts_expr.h>
}

#include <algorithm>
#include <cstring>
#include <memory>
#include <new>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign::sorting {
namespace {

// For one thread: htslib keeps compiled patterns in it.
class Expression {
 public:
  Expression(const std::string& text, const HtsHeader& header)
      : text_(text), header_(header), filter_(hts_filter_init(text.c_str()), hts_filter_free) {
    if (!filter_) throw std::bad_alloc();
  }

  // Negative if it cannot be evaluated.
  int evaluate(BamView record) {
    return sam_passes_filter(header_.get(), record_.load(record), filter_.get());
  }

  bool passes(BamView record) {
    const int result = evaluate(record);
    if (result >= 0) return result > 0;
    throw InputError(fmt::format("--filter: -e: cannot evaluate '{}' for read '{}'", excerpt(text_),
                                 excerpt(record.name())));
  }

 private:
  const std::string& text_;
  const HtsHeader& header_;
  std::unique_ptr<hts_filter_t, decltype(&hts_filter_free)> filter_;
  HtsRecord record_;
};

// Hard clips count.
std::int64_t cigar_read_length(BamView record) {
  std::int64_t length = 0;
  for (std::size_t i = 0; i < record.cigar_length(); ++i) {
    const bam::CigarOp op = record.cigar(i);
    if (op.consumes_read() || op.is_clip()) length += op.length();
  }
  return length;
}

}  // namespace

void check_expression(const std::string& expression) {
  if (expression.empty()) return;
  char bare[bam::kNameAt + 2] = {sizeof(bare) - 4};  // no bases or tags, and the name "r"
  bare[bam::kNameLengthAt] = 2;
  bare[bam::kNameAt] = 'r';
  const HtsHeader header({"", {{"chr", 1}}}, true);
  if (Expression(expression, header).evaluate(BamView(bare)) >= 0) return;
  throw InputError(
      fmt::format("-e: '{}' is no valid expression; see FILTER EXPRESSIONS in man "
                  "samtools",
                  excerpt(expression)));
}

RecordFilter::RecordFilter(const FilterOptions& options, const Header& header) : options_(options) {
  if (!options.expression.empty()) {
    header_.emplace(header, options.expression.find("library") != std::string::npos);
  }
  if (!options.regions) return;
  for (const Header::Reference& reference : header.references) {
    regions_.emplace_back();
    const auto found = options.regions->find(reference.name);
    if (found != options.regions->end()) regions_.back() = found->second;
  }
}

void RecordFilter::apply(ByteBuffer& records) const {
  std::optional<Expression> expression;
  if (header_) expression.emplace(options_.expression, *header_);
  char* to = records.data();
  for (std::size_t at = 0; at < records.size();) {
    const BamView record(records.data() + at);
    at += record.size();
    if (passes(record) && (!expression || expression->passes(record))) {
      to = move_and_edit(record, to);
    }
  }
  records.end_at(to);
}

bool RecordFilter::passes(BamView record) const {
  const FilterOptions& wanted = options_;
  const auto has_all = [&](unsigned flags) { return (record.flags() & flags) == flags; };
  return record.mapq() >= wanted.least_mapq && has_all(wanted.all_flags) &&
         !record.has(wanted.no_flags) &&
         (wanted.some_flags == 0 || record.has(wanted.some_flags)) &&
         (wanted.not_all_flags == 0 || !has_all(wanted.not_all_flags)) &&
         (wanted.least_read_length == 0 || cigar_read_length(record) >= wanted.least_read_length) &&
         (!wanted.regions || in_regions(record)) && (wanted.fraction == 0 || in_sample(record)) &&
         (wanted.tag.empty() || has_tag(record)) &&
         (!wanted.names || wanted.names->contains(record.name()));
}

bool RecordFilter::in_regions(BamView record) const {
  if (record.reference() < 0) return false;
  const auto intervals = regions_[record.reference()];
  const auto next = std::ranges::partition_point(
      intervals, [&](const auto& interval) { return interval.end <= record.position(); });
  return next != intervals.end() && next->begin < record.end();
}

bool RecordFilter::in_sample(BamView record) const {
  constexpr std::uint32_t kRange = 1 << 24;
  const std::uint32_t hash =
      __ac_Wang_hash(__ac_X31_hash_string(record.name().data()) ^ options_.seed);
  return static_cast<double>(hash % kRange) / kRange < options_.fraction;
}

bool RecordFilter::has_tag(BamView record) const {
  const std::string_view tag = record.find_tag(options_.tag);
  if (tag.empty() || !options_.tag_values) return !tag.empty();
  if (const auto number = record.integer_tag(options_.tag)) {
    return options_.tag_values->contains(std::to_string(*number));
  }
  if (tag[2] == 'A') return options_.tag_values->contains(tag.substr(3));
  return (tag[2] == 'Z' || tag[2] == 'H') &&
         options_.tag_values->contains(tag.substr(3, tag.size() - 4));
}

char* RecordFilter::move_and_edit(BamView record, char* to) const {
  const std::uint16_t flags = (record.flags() | options_.added_flags) & ~options_.removed_flags;
  char* const start = to;
  const auto keep = [&to](std::string_view bytes) {
    if (to != bytes.data()) std::memmove(to, bytes.data(), bytes.size());
    to += bytes.size();
  };
  if (!options_.kept_tags && options_.removed_tags.empty()) {
    keep(record.bytes());
  } else {
    std::string_view tags = record.tags();
    keep({record.data(), tags.data()});
    while (!tags.empty()) {
      const std::string_view tag = tags.substr(0, bam::tag_size(tags.data()));
      tags.remove_prefix(tag.size());
      if (options_.kept_tags ? options_.kept_tags->contains(tag.substr(0, 2))
                             : !options_.removed_tags.contains(tag.substr(0, 2))) {
        keep(tag);
      }
    }
    bam::store<std::uint32_t>(start, to - start - sizeof(std::uint32_t));
  }
  bam::store(start + bam::kFlagsAt, flags);
  return to;
}

}  // namespace gpualign::sorting
