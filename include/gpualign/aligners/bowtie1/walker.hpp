// The one piece of the search that reads the index. Each step makes one round of independent
// loads, so a GPU's threads stay together in it and a CPU can prefetch for it.
#pragma once

#include "gpualign/aligners/bowtie1/packed_read.hpp"
#include "gpualign/aligners/bowtie1/tree.hpp"

namespace gpualign::bowtie1 {

template <typename Row>
class Walker {
 public:
  [[nodiscard]] GPUALIGN_HD bool moving() const { return mode_ != Mode::kStopped; }

  // Chooses what the following walks search for.
  GPUALIGN_HD void aim(const Context& context, PackedRead read, Pass pass, Variant variant) {
    read_ = read;
    pass_ = pass;
    variant_ = variant;
    seed_ = context.plan.seed_of(read.length());
    mirror_ = pass.mirror();
  }

  GPUALIGN_HD void start_root(const Context& context, u32 penalty) {
    window_ = pass_.from_3prime ? read_.letters_backwards(length()) : read_.letters()[0];
    if (pass_.reverse) window_ = ~window_;
    GPUALIGN_ROLLED
    for (u32 i = 0; i < variant_.count(); ++i) write_window(variant_.edit(i));
    range_ = {0, static_cast<Row>(context.index.text_length + 1)};
    depth_ = 0;
    parent_ = 0;
    edit_ = kNoEdit;
    stratum_ = variant_.count();
    penalty_ = penalty;
    begin_walk(context);
  }

  // Matches only the depths from..end, exactly. The piece must be no shorter than the k-mer tables'
  // strings, the read must have no N, and the pass must start from the 5' end.
  GPUALIGN_HD void start_piece(const Context& context, u32 from, u32 end) {
    assert(from + context.index.kmer_length <= end && !pass_.from_3prime);
    window_ = letters_at(read_.letters(), from);
    if (pass_.reverse) window_ = ~window_;
    range_ = {0, static_cast<Row>(context.index.text_length + 1)};
    depth_ = from + context.index.kmer_length;
    stop_ = gate_ = end;
    mode_ = depth_ > from ? Mode::kJump : Mode::kFollow;
  }

  // Takes one of a fork's letters, weighted by the size of its range, and strikes it off.
  GPUALIGN_HD void start_child(const Arena& arena, u32 node_offset, u32 fork_offset, u32 draw) {
    const Node node = arena.at<Node>(node_offset);
    const Fork<Row> fork = arena.at<Fork<Row>>(fork_offset);
    assert(fork.choices.letters != 0);
    const u32 in_seed = fork.choices.added_cost / kStratumCost;
    range_ = fork.range;
    depth_ = fork.choices.depth;
    parent_ = node_offset;
    window_ = node.window;
    stratum_ = node.stratum + in_seed;
    penalty_ = node.penalty + fork.choices.added_cost % kStratumCost;
    pick_ = {fork_offset, fork.choices.letters, draw};
    mode_ = Mode::kChoose;
  }

  GPUALIGN_HD void start_locating(const IndexView& index, Row row, bool mirror) {
    mirror_ = mirror;
    range_ = {row, row};  // `end` remembers the start
    depth_ = 0;
    continue_locating(index.halves[mirror_]);
  }

  GPUALIGN_HD void step(const Context& context, Arena& arena) {
    const BwtView& bwt = context.index.halves[mirror_];
    const Mode mode = mode_;
    assert(moving() && range_.top <= context.index.text_length);
    // All loads come before any use, so that a warp waits for them once, whatever its modes.
    BwtBlock top_block{};
    BwtBlock end_block{};
    Range<Row> looked_up{};
    Row sample = 0;
    u32 letters = 0;
    u32 quality_byte = 0;
    const u32 offset = pass_.from_3prime ? length() - 1 - depth_ : depth_;
    const bool ranks = mode == Mode::kFollow || mode == Mode::kChoose;
    const bool two_blocks = ranks && (range_.top ^ range_.end) >= BwtBlock::kRows;
    if (ranks || mode == Mode::kLocate) top_block = bwt.block_of(range_.top);
    if (two_blocks) end_block = bwt.block_of(range_.end);
    if (mode == Mode::kJump) looked_up = *jump_target(context.index);
    if (mode == Mode::kSample) sample = *bwt.sample_of(range_.top);
    if (mode == Mode::kFollow) {
      letters = read_.letters()[offset / 16];
      quality_byte = read_.quality_byte(offset);
    }

    if (mode == Mode::kJump) {
      range_ = looked_up;
      continue_walk();
    } else if (mode == Mode::kSample) {
      stop_locating(u64{sample} + depth_, context.index);
    } else {
      const PerLetter<Row> tops = bwt.next_rows(top_block, range_.top);
      if (mode == Mode::kLocate) {
        return step_back(context.index, tops[BwtView::letter_of(top_block, range_.top)]);
      }
      const PerLetter<Row> ends =
          bwt.next_rows(BwtBlock::either(two_blocks, end_block, top_block), range_.end);
      if (mode == Mode::kChoose) return choose(context, arena, tops, ends);
      follow(context, arena, tops, ends, letters >> offset % 16 * 2 & 3, quality_byte);
    }
  }

  // `step`, for a walker that only ever locates.
  GPUALIGN_HD void step_locating(const IndexView& index) {
    const BwtView& bwt = index.halves[mirror_];
    if (mode_ == Mode::kLocate) return step_back(index, bwt.step_back(range_.top));
    stop_locating(u64{*bwt.sample_of(range_.top)} + depth_, index);
  }

  // Starts fetching what the next step will read. For the CPU. Unless it is inlined first, GCC
  // takes it for a function without effect, and drops the call.
  __attribute__((always_inline)) void prefetch(const IndexView& index) const {
    const BwtView& bwt = index.halves[mirror_];
    if (mode_ == Mode::kJump) return __builtin_prefetch(jump_target(index));
    if (mode_ == Mode::kSample) return __builtin_prefetch(bwt.sample_of(range_.top));
    __builtin_prefetch(bwt.blocks + range_.top / BwtBlock::kRows);
    __builtin_prefetch(bwt.blocks + range_.end / BwtBlock::kRows);
  }

  // After a walk.
  [[nodiscard]] GPUALIGN_HD bool died() const { return range_.top == range_.end; }
  [[nodiscard]] GPUALIGN_HD bool matched() const { return may_report_ && !died(); }
  [[nodiscard]] GPUALIGN_HD bool left_forks() const { return fork_count_ > 0; }
  [[nodiscard]] GPUALIGN_HD u32 depth() const { return depth_; }  // depths examined
  [[nodiscard]] GPUALIGN_HD u32 window() const { return window_; }
  [[nodiscard]] GPUALIGN_HD u32 edit() const { return edit_; }
  [[nodiscard]] GPUALIGN_HD u32 least_added_cost() const { return least_added_cost_; }
  [[nodiscard]] GPUALIGN_HD Pass pass() const { return pass_; }
  [[nodiscard]] GPUALIGN_HD u32 seed() const { return seed_; }
  [[nodiscard]] GPUALIGN_HD u32 length() const { return pass_.finder ? seed_ : read_.length(); }
  [[nodiscard]] GPUALIGN_HD Found<Row> found() const {
    return {range_, variant_, pass_, parent_, edit_, length(), stratum_, penalty_};
  }

  // Puts a node on top of the walk's forks. Gives 0 on overflow.
  [[nodiscard]] GPUALIGN_HD u32 save_node(Arena& arena, u32 note) const {
    const u32 offset = arena.allocate(sizeof(Node));
    if (offset == 0) return 0;
    assert(stratum_ <= Variant::kCapacity);
    arena.at<Node>(offset) = {parent_,
                              window_,
                              penalty_,
                              stratum_,
                              edit_,
                              static_cast<u16>(fork_count_),
                              static_cast<u16>(note)};
    return offset;
  }

  // After locating: the row's text offset, or the text's length if the index is damaged.
  [[nodiscard]] GPUALIGN_HD Row text_offset() const { return range_.top; }

 private:
  enum class Mode : u32 { kStopped, kFollow, kChoose, kJump, kLocate, kSample };

  struct Pick {
    u32 fork;
    u32 letters;
    u32 draw;
  };

  [[nodiscard]] GPUALIGN_HD const Range<Row>* jump_target(const IndexView& index) const {
    return index.halves[mirror_].kmer_range<Row>(window_, lesser(depth_, index.kmer_length));
  }

  GPUALIGN_HD void write_window(u32 edit) {
    if (edit_where(edit) >= 16) return;
    const u32 shift = 2 * edit_where(edit);
    window_ = (window_ & ~(u32{3} << shift)) | edit_letter(edit) << shift;
  }

  GPUALIGN_HD void begin_walk(const Context& context) {
    const u32 half = pass_.half(seed_);
    const bool incomplete = pass_.split && (stratum_ == 0 || edit_where(edit_) < half ||
                                            (pass_.triple && stratum_ < 3));
    may_report_ = !incomplete && (edit_ != kNoEdit || pass_.reports_exact);
    stop_ = !incomplete ? length() : stratum_ == 0 ? half : seed_;
    gate_ = pass_.exact ? stop_ : pass_.gate(stratum_, seed_);
    fork_count_ = 0;
    least_added_cost_ = kUnlimited;
    // No fork lies before the gate, so the walk there is one look-up.
    const u32 target = lesser(lesser(gate_, stop_), context.index.kmer_length);
    if (target > depth_ + 1 && !read_.has(PackedRead::kHasN)) {
      depth_ = target;
      mode_ = Mode::kJump;
    } else {
      continue_walk();
    }
  }

  GPUALIGN_HD void continue_walk() {
    assert(range_.top <= range_.end && depth_ <= stop_);
    mode_ = died() || depth_ == stop_ ? Mode::kStopped : Mode::kFollow;
  }

  GPUALIGN_HD void follow(const Context& context, Arena& arena, const PerLetter<Row>& tops,
                          const PerLetter<Row>& ends, u32 letter, u32 quality_byte) {
    if (pass_.reverse) letter ^= 3;
    bool is_n = (quality_byte & PackedRead::kIsN) != 0;
    if (variant_.count() > 0) {
      for (u32 i = 0; i < Variant::kCapacity; ++i) {
        if (i < variant_.count() && edit_where(variant_.edit(i)) == depth_) {
          letter = edit_letter(variant_.edit(i));
          is_n = false;
        }
      }
    }
    if (depth_ >= gate_) {
      const u32 present = (tops.a != ends.a ? 1 : 0) | (tops.c != ends.c ? 2 : 0) |
                          (tops.g != ends.g ? 4 : 0) | (tops.t != ends.t ? 8 : 0);
      const u32 others = is_n ? present : present & ~(u32{1} << letter);
      if (others != 0) note_fork(context.plan, arena, others, quality_byte & ~PackedRead::kIsN);
    }
    range_ = {tops[letter], is_n ? tops[letter] : ends[letter]};
    ++depth_;
    continue_walk();
  }

  GPUALIGN_HD void note_fork(const SearchPlan& plan, Arena& arena, u32 letters, u32 quality) {
    const u32 penalty = plan.penalty(quality);
    if (penalty_ + penalty > plan.max_penalty) return;
    const u32 offset = arena.allocate(sizeof(Fork<Row>));
    if (offset == 0) return;
    const u32 added_cost = penalty + (depth_ < seed_ ? kStratumCost : 0);
    arena.at<Fork<Row>>(offset) = {range_,
                                   {static_cast<u16>(depth_), static_cast<u16>(added_cost),
                                    static_cast<u16>(quality), static_cast<u16>(letters)}};
    ++fork_count_;
    least_added_cost_ = lesser(least_added_cost_, added_cost);
  }

  GPUALIGN_HD void choose(const Context& context, Arena& arena, const PerLetter<Row>& tops,
                          const PerLetter<Row>& ends) {
    const u32 letters = pick_.letters;
    const Row to_a = (letters & 1) != 0 ? ends.a - tops.a : 0;
    const Row to_c = to_a + ((letters & 2) != 0 ? ends.c - tops.c : 0);
    const Row to_g = to_c + ((letters & 4) != 0 ? ends.g - tops.g : 0);
    const Row total = to_g + ((letters & 8) != 0 ? ends.t - tops.t : 0);
    const Row dart = pick_.draw < total ? pick_.draw : pick_.draw % static_cast<u32>(total);
    const u32 letter = (dart >= to_a ? 1 : 0) + (dart >= to_c ? 1 : 0) + (dart >= to_g ? 1 : 0);
    arena.at<Fork<Row>>(pick_.fork).choices.letters = letters & ~(u32{1} << letter);
    range_ = {tops[letter], ends[letter]};
    edit_ = make_edit(depth_++, letter);
    write_window(edit_);
    begin_walk(context);
  }

  GPUALIGN_HD void step_back(const IndexView& index, Row row) {
    // Rows map one to one, so a walk that would never end comes back to its start.
    if (row == range_.end) return stop_locating(index.text_length, index);
    range_.top = row;
    ++depth_;
    continue_locating(index.halves[mirror_]);
  }

  GPUALIGN_HD void continue_locating(const BwtView& bwt) {
    if (range_.top == bwt.dollar_row) {
      range_.top = depth_;
      mode_ = Mode::kStopped;
    } else {
      mode_ = bwt.is_sampled(range_.top) ? Mode::kSample : Mode::kLocate;
    }
  }

  GPUALIGN_HD void stop_locating(u64 offset, const IndexView& index) {
    range_.top = static_cast<Row>(lesser(offset, index.text_length));
    mode_ = Mode::kStopped;
  }

  PackedRead read_;
  Variant variant_;
  Pass pass_{};
  u32 seed_ = 0;
  u32 mirror_ = 0;

  Mode mode_ = Mode::kStopped;
  Range<Row> range_{};
  u32 depth_ = 0;  // while locating: steps taken; while jumping: the target
  u32 stop_ = 0;
  u32 gate_ = 0;
  u32 window_ = 0;
  u32 parent_ = 0;
  u32 edit_ = kNoEdit;
  u32 stratum_ = 0;
  u32 penalty_ = 0;
  u32 fork_count_ = 0;
  u32 least_added_cost_ = 0;
  Pick pick_{};
  bool may_report_ = false;
};

}  // namespace gpualign::bowtie1
