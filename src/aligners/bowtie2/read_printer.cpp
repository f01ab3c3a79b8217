#include "aligners/bowtie2/read_printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "aligners/bowtie2/mapping_quality.hpp"
#include "base/text.hpp"

namespace gpualign::bowtie2 {
namespace {

using Kind = Result::Kind;

constexpr u32 kUnknownMapq = 255;
constexpr std::size_t kLongestName = 255;

// Two letters for each Kind, and for each Filter but the first. The encoder reads past a text.
constexpr char kKindNames[8 + ByteBuffer::kSlack] = "UUCPDPUP";
constexpr char kFilterNames[10 + ByteBuffer::kSlack] = "  LNNSSCQC";

// Bowtie 2's test for Illumina's "1:N:0:ACGT". Only the pieces that a colon follows count, so a
// comment without a colon passes too.
bool looks_like_barcode(std::string_view comment) {
  std::string_view word = comment.substr(0, comment.find(' '));
  for (int number = 0; word.find(':') != std::string_view::npos; ++number) {
    const std::string piece(take_until(word, ':'));
    char* end = nullptr;
    const long value = std::strtol(piece.c_str(), &end, 10);
    const bool fits = number == 0   ? *end == 0 && (value == 1 || value == 2)
                      : number == 1 ? piece.starts_with('N') || piece.starts_with('Y')
                                    : number == 2 && *end == 0 && value % 2 == 0;
    if (!fits) return false;
  }
  return true;
}

}  // namespace

Mates mates_of(const ReadBatch& batch, std::size_t read) {
  if (!batch.is_pair(read)) return {batch.read(read), {}};
  Mates mates = {batch.read(read, 0), batch.read(read, 1)};
  for (ReadView& mate : mates) mate.name.remove_suffix(2);
  return mates;
}

void add_warnings(const Mates& mates, const Settings& settings, const ReadPacker& packer,
                  std::string& lines) {
  const u32 count = mates[1].bases.empty() ? 1 : 2;
  const auto subject = [&](u32 mate) {
    return fmt::format("{}read '{}", count == 1 ? "" : fmt::format("mate #{} of ", mate + 1),
                       mates[mate].name);
  };
  for (u32 mate = 0; mate < count; ++mate) {
    const std::size_t length = mates[mate].bases.size();
    if (packer.floor(length) == packer.min_score(length)) continue;
    lines += fmt::format(
        "Warning: minimum score function gave {} mode for {}; setting to 0 instead\n",
        settings.scoring.local ? "negative number in --local" : "positive number in --end-to-end",
        subject(mate));
  }
  for (u32 mate = 0; mate < count; ++mate) {
    if (mates[mate].bases.size() >= 2) continue;
    lines += fmt::format("Warning: skipping {}' because length ({}) <= # seed mismatches ({})\n",
                         subject(mate), mates[mate].bases.size(), settings.seed_mismatches);
  }
  for (u32 mate = 0; mate < count; ++mate) {
    if (mates[mate].bases.size() >= 2) continue;
    lines +=
        fmt::format("Warning: skipping {}' because it was < 2 characters long\n", subject(mate));
  }
}

ReadPrinter::ReadPrinter(const AlignOptions& options, const ReadPacker& packer,
                         const Outputs& outputs, BatchWriter& out)
    : options_(options), packer_(packer), outputs_(outputs), out_(out) {
  const auto has = [&](const char* tag) { return options.records.tags.contains(tag); };
  shown_ = {has("xs"), has("xn"), has("xm"), has("xo"), has("xg"), has("nm"),
            has("md"), has("ys"), has("yn"), has("zs"), has("yt"), has("yf")};
  const std::string& id = options.records.read_group;
  read_group_.append(id == "%" ? outputs.read_group_id() : id);
}

void ReadPrinter::print(const Result& result, const Mates& mates) {
  result_ = &result;
  mates_ = mates;
  list_items();
  for (const Item& item : items_) {
    if (item.alignment != nullptr || options_.output.sam_unaligned) print_item(item);
    if (item.is_primary) copy_to_side_files(item);
    if (result.kind == Kind::kUnpaired || (is_paired_up() && item.mate == 1)) out_.flush_if_full();
  }
  out_.flush_if_full();
}

bool ReadPrinter::is_paired_up() const {
  return result_->kind == Kind::kConcordant || result_->kind == Kind::kDiscordant;
}

void ReadPrinter::list_items() {
  const Result& result = *result_;
  items_.clear();
  const u32 firsts = result.printed[0];
  const Alignment* alignment = result.first_alignment();
  std::array<const Alignment*, 2> primaries{};
  for (u32 i = 0; i < firsts + result.printed[1]; ++i, alignment = Result::after(alignment)) {
    const u32 mate = is_paired_up() ? i % 2 : i < firsts ? 0 : 1;
    items_.push_back({alignment, nullptr, mate, primaries[mate] == nullptr});
    if (items_.back().is_primary) primaries[mate] = alignment;
  }
  for (u32 mate = 0; mate < (result.kind == Kind::kUnpaired ? 1U : 2U); ++mate) {
    if (primaries[mate] == nullptr) items_.push_back({nullptr, nullptr, mate, true});
  }
  for (std::size_t i = 0; i < items_.size(); ++i) {
    items_[i].partner = is_paired_up() ? items_[i ^ 1].alignment : primaries[1 - items_[i].mate];
  }
}

void ReadPrinter::print_item(const Item& item) {
  const ReadView& read = mates_[item.mate];
  Record record{.name = name_of(item)};
  tags_.clear();
  place(item, record);
  if (item.is_primary || !options_.records.omits_secondary_bases) {
    record.bases = read.bases;
    record.qualities = read.qualities;
  }
  if (item.alignment != nullptr) {
    script_.describe(*item.alignment, read.bases, options_.records.tells_matches);
    record.cigar = script_.cigar;
    record.mapq = mapq_of(item);
    add_alignment_tags(item);
  }
  add_read_tags(item);
  record.tags = tags_;
  gather_raw_fields(read);
  record.raw_fields = raw_fields_.view();
  add_record(record);
}

[[gnu::flatten]] void ReadPrinter::add_record(const Record& record) {
  outputs_.add(out_.piece, record);
}

void ReadPrinter::copy_to_side_files(const Item& item) const {
  const ReadView& read = mates_[item.mate];
  const auto copy = [&](Bowtie2Output::Side side) {
    outputs_.copy_read(out_.piece, side, item.mate, read);
  };
  if (result_->kind == Kind::kUnpaired) {
    return copy(item.alignment != nullptr ? Bowtie2Output::kAligned : Bowtie2Output::kUnaligned);
  }
  if (item.alignment == nullptr) copy(Bowtie2Output::kUnalignedMates);
  // A line that holds the whole pair goes to the first file.
  if (item.mate == 1 && read.record.data() == mates_[0].record.data()) return;
  copy(result_->kind == Kind::kConcordant ? Bowtie2Output::kConcordant
                                          : Bowtie2Output::kNotConcordant);
}

std::string_view ReadPrinter::name_of(const Item& item) const {
  std::string_view name = mates_[item.mate].name;
  if (!options_.output.sam_full_read_names) name = first_word(name.substr(0, kLongestName));
  const bool is_numbered = name.ends_with("/1") || name.ends_with("/2") || name.ends_with("/3");
  return is_numbered && result_->kind != Kind::kUnpaired ? name.substr(0, name.size() - 2) : name;
}

void ReadPrinter::place(const Item& item, Record& record) const {
  const Alignment* own = item.alignment;
  const Alignment* partner = item.partner;
  record.flag = (own == nullptr ? BAM_FUNMAP
                 : own->reverse ? BAM_FREVERSE
                                : 0) |
                (item.is_primary ? 0 : BAM_FSECONDARY);
  if (const Alignment* shown = own != nullptr ? own : partner) {
    record.reference = static_cast<std::int32_t>(shown->reference);
    record.position = shown->position;
  }
  if (result_->kind == Kind::kUnpaired) return;
  record.flag |= BAM_FPAIRED | (item.mate == 0 ? BAM_FREAD1 : BAM_FREAD2) |
                 (result_->kind == Kind::kConcordant ? BAM_FPROPER_PAIR : 0) |
                 (partner == nullptr ? BAM_FMUNMAP
                  : partner->reverse ? BAM_FMREVERSE
                                     : 0);
  if (const Alignment* shown = partner != nullptr ? partner : own) {
    record.mate_reference = static_cast<std::int32_t>(shown->reference);
    record.mate_position = shown->position;
  }
  if (is_paired_up() && record.reference == record.mate_reference) {
    record.template_length = template_length_of(item);
  }
}

i64 ReadPrinter::template_length_of(const Item& item) const {
  const auto span_of = [&](const Alignment& alignment, u32 mate) {
    const auto length = static_cast<i64>(mates_[mate].bases.size());
    const i64 clips = options_.records.tlen_counts_clips ? 1 : 0;
    return std::pair(alignment.position - clips * alignment.first_row,
                     alignment.end_position() + clips * (length - alignment.end_row));
  };
  const auto [start, end] = span_of(*item.alignment, item.mate);
  const auto [partner_start, partner_end] = span_of(*item.partner, 1 - item.mate);
  const i64 length = std::max(end, partner_end) - std::min(start, partner_start);
  const bool leads = start != partner_start
                         ? start < partner_start
                         : !item.alignment->reverse && (item.partner->reverse || item.mate == 0);
  return leads ? length : -length;
}

u32 ReadPrinter::mapq_of(const Item& item) const {
  const Settings& settings = options_.search.settings;
  Scores scores{item.alignment->score + (is_paired_up() ? item.partner->score : 0), {}, 0, 0};
  if (result_->second[item.mate] != Result::kNoScore) scores.second = result_->second[item.mate];
  if (!item.is_primary || (!scores.second && settings.reporting != Reporting::kBest)) {
    return kUnknownMapq;
  }
  for (u32 mate = 0; mate < 2; ++mate) {
    if (mate != item.mate && !is_paired_up()) continue;
    const std::size_t length = mates_[mate].bases.size();
    scores.perfect += static_cast<i64>(length) * settings.scoring.bonus;
    scores.minimum += packer_.min_score(length);
  }
  return mapping_quality(scores, settings.scoring.bonus > 0);
}

void ReadPrinter::add_alignment_tags(const Item& item) {
  tags_.emplace_back("AS", item.alignment->score);
  const i32 rival =
      result_->kind == Kind::kUnpaired ? result_->second[0] : result_->elsewhere[item.mate];
  if (shown_.xs && rival != Result::kNoScore) tags_.emplace_back("XS", rival);
  if (shown_.xn) tags_.emplace_back("XN", script_.reference_ns);
  if (shown_.xm) tags_.emplace_back("XM", script_.mismatches);
  if (shown_.xo) tags_.emplace_back("XO", script_.gaps);
  if (shown_.xg) tags_.emplace_back("XG", script_.gap_bases);
  if (shown_.nm) tags_.emplace_back("NM", script_.mismatches + script_.gap_bases);
  script_.md.reserve(script_.md.size() + ByteBuffer::kSlack);
  if (shown_.md) tags_.emplace_back("MD", std::string_view(script_.md));
  if (shown_.ys && is_paired_up()) tags_.emplace_back("YS", item.partner->score);
}

void ReadPrinter::add_read_tags(const Item& item) {
  const auto two_letters = [](const char* names, auto number) {
    return std::string_view(names + 2 * static_cast<std::size_t>(number), 2);
  };
  const auto add_bounds = [&](const char* lowest, const char* perfect, u32 mate) {
    const std::size_t length = mates_[mate].bases.size();
    tags_.emplace_back(lowest, packer_.min_score(length));
    tags_.emplace_back(perfect, static_cast<i64>(length) * options_.search.settings.scoring.bonus);
  };
  const ReadView& read = mates_[item.mate];
  if (shown_.yn) add_bounds("YN", "Yn", item.mate);
  if (shown_.yn && is_paired_up()) add_bounds("ZN", "Zn", 1 - item.mate);
  if (shown_.zs) tags_.emplace_back("ZS", packer_.random_seed_of(read));
  if (shown_.yt) tags_.emplace_back("YT", two_letters(kKindNames, result_->kind));
  const Filter filter = item.alignment != nullptr ? Filter::kNone : packer_.filter_of(read);
  if (shown_.yf && filter != Filter::kNone)
    tags_.emplace_back("YF", two_letters(kFilterNames, filter));
  if (!read_group_.empty()) tags_.emplace_back("RG", read_group_.view());
  if (!options_.records.shows_work) return;
  tags_.emplace_back("XD", result_->counts.fills);
  tags_.emplace_back("Xd", result_->counts.mate_fills);
  tags_.emplace_back("XU", result_->counts.ungapped);
  tags_.emplace_back("ZI", result_->counts.rows);
}

void ReadPrinter::gather_raw_fields(const ReadView& read) {
  raw_fields_.clear();
  // Bowtie 2 writes the tab before the tags even if there are none.
  if (tags_.empty() && options_.output.format == OutputFormat::kSam && !options_.stages.any())
    raw_fields_.append("\t");
  if (options_.input.bowtie2 && options_.input.bowtie2->bam_tags) {
    std::string_view plus_line = read.record.substr(read.record.find("\n+") + 2);
    raw_fields_.append(take_until(plus_line, '\n'));
  }
  if (!options_.records.appends_comment) return;
  raw_fields_.append("\t");
  const std::size_t blank = first_word(read.name).size();
  if (blank == read.name.size()) return;
  const std::string_view comment = read.name.substr(blank + 1);
  if (looks_like_barcode(comment)) raw_fields_.append("BC:Z:");
  raw_fields_.append(comment);
}

}  // namespace gpualign::bowtie2
