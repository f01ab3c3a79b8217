#include "aligners/bowtie2/edit_script.hpp"

#include <utility>

namespace gpualign::bowtie2 {
namespace {

constexpr char kGap = '-';

char oriented_base(std::string_view bases, bool reverse, std::size_t row) {
  if (!reverse) return bases[row];
  return "TGCAN"[std::string_view("ACGTN").find(bases[bases.size() - 1 - row])];
}

}  // namespace

void EditScript::describe(const Alignment& alignment, std::string_view bases, bool tells_matches) {
  list_stretches(alignment, bases);
  if (alignment.has_gaps) shift_gaps_left();
  cigar.clear();
  add_to_cigar(kS, alignment.first_row);
  for (const Stretch& stretch : stretches_) {
    const bool is_gap = stretch.operation == kI || stretch.operation == kD;
    add_to_cigar(is_gap || tells_matches ? stretch.operation : kM, stretch.length);
  }
  add_to_cigar(kS, bases.size() - alignment.end_row);
  write_md();
}

// With gaps, every column gets a stretch of its own.
void EditScript::list_stretches(const Alignment& alignment, std::string_view bases) {
  stretches_.clear();
  read_bases_.clear();
  reference_ns = mismatches = gaps = gap_bases = 0;
  std::uint32_t row = alignment.first_row;
  const auto add_matches = [&](std::uint32_t end_row) {
    if (!alignment.has_gaps)
      stretches_.push_back({kEqual, 0, end_row - std::exchange(row, end_row)});
    for (; row < end_row; ++row) {
      read_bases_ += oriented_base(bases, alignment.reverse, row);
      stretches_.push_back({kEqual, read_bases_.back(), 1});
    }
  };
  for (std::size_t i = 0; i < alignment.edit_count; ++i) {
    const Edit& edit = alignment.edits()[i];
    add_matches(edit.row);
    const Operation operation = edit.kind == Edit::kMismatch    ? kX
                                : edit.kind == Edit::kInsertion ? kI
                                                                : kD;
    if (operation == kX) {
      ++mismatches;
    } else {
      ++gap_bases;
      gaps += stretches_.empty() || stretches_.back().operation != operation ? 1 : 0;
    }
    stretches_.push_back({operation, operation == kI ? kGap : "ACGTN"[edit.reference_letter], 1});
    read_bases_ += operation == kD ? kGap : oriented_base(bases, alignment.reverse, row++);
    reference_ns += stretches_.back().reference_base == 'N' ? 1 : 0;
  }
  add_matches(alignment.end_row);
}

void EditScript::shift_gaps_left() {
  for (std::size_t first = 0, length = 1; first < stretches_.size(); first += length) {
    const Operation operation = stretches_[first].operation;
    length = 1;
    if (operation != kI && operation != kD) continue;
    while (first + length < stretches_.size() &&
           stretches_[first + length].operation == operation) {
      ++length;
    }
    const auto kept_base = [&](std::size_t column) {
      return operation == kI ? read_bases_[column] : stretches_[column].reference_base;
    };
    for (std::size_t left = first - 1, right = left + length;
         first > 0 && left > 0 && kept_base(left) == kept_base(right) &&
         stretches_[left].operation != kX;
         --left, --right) {
      std::swap(stretches_[left].operation, stretches_[right].operation);
      if (operation == kI) {
        std::swap(stretches_[left].reference_base, stretches_[right].reference_base);
      } else {
        std::swap(read_bases_[left], read_bases_[right]);
      }
    }
  }
}

void EditScript::add_to_cigar(Operation operation, std::uint32_t length) {
  if (length == 0) return;
  if (cigar.empty() || cigar.back() % 16 != operation) cigar.push_back(operation);
  cigar.back() += 16 * length;
}

void EditScript::write_md() {
  md.clear();
  std::uint32_t matches = 0;
  bool is_in_deletion = false;
  for (const Stretch& stretch : stretches_) {
    if (stretch.operation == kI) continue;
    if (stretch.operation == kEqual) {
      matches += stretch.length;
    } else {
      if (!is_in_deletion || stretch.operation == kX) {
        md += std::to_string(std::exchange(matches, 0));
        if (stretch.operation == kD) md += '^';
      }
      md += stretch.reference_base;
    }
    is_in_deletion = stretch.operation == kD;
  }
  md += std::to_string(matches);
}

}  // namespace gpualign::bowtie2
