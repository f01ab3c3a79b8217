// Derives denser samples of the suffix array from Bowtie's, which shortens every locating walk.
#pragma once

#include "gpualign/index/index_view.hpp"

namespace gpualign {

// Walks from a row whose text offset is known to the next such row, and notes the offsets on the
// way. In a sound index the walks from all starts take text_length steps together, and none
// disagrees with the row at which it ends. May be copied away and resumed.
template <typename Row>
class SampleWalk {
 public:
  struct Task {
    BwtView bwt;
    u64 text_length;
    Row* dense;  // the offset of every 2^dense_shift-th row
    u32 dense_shift;
  };

  // The sampled rows, and the last row: the empty suffix, to which no other leads.
  static u64 start_count(const BwtView& bwt, u64 text_length) {
    return (text_length >> bwt.sample_shift) + (bwt.is_sampled(text_length) ? 1 : 2);
  }

  [[nodiscard]] GPUALIGN_HD bool moving() const { return moving_; }

  GPUALIGN_HD void start(const Task& task, u64 number) {
    row_ = static_cast<Row>(lesser(number << task.bwt.sample_shift, task.text_length));
    offset_ = known_offset(task);
    note(task);
    moving_ = row_ != task.bwt.dollar_row;
  }

  GPUALIGN_HD void step(const Task& task) {
    row_ = task.bwt.step_back(row_);
    --offset_;
    moving_ = !task.bwt.is_sampled(row_) && row_ != task.bwt.dollar_row;
    if (!task.bwt.is_sampled(row_)) note(task);
  }

  // After the walk.
  [[nodiscard]] GPUALIGN_HD bool agrees(const Task& task) const {
    return offset_ == known_offset(task);
  }

 private:
  [[nodiscard]] GPUALIGN_HD Row known_offset(const Task& task) const {
    if (row_ == task.bwt.dollar_row) return 0;
    return task.bwt.is_sampled(row_) ? *task.bwt.sample_of(row_)
                                     : static_cast<Row>(task.text_length);
  }

  GPUALIGN_HD void note(const Task& task) const {
    if (row_ % (Row{1} << task.dense_shift) == 0) task.dense[row_ >> task.dense_shift] = offset_;
  }

  Row row_ = 0;
  Row offset_ = 0;
  bool moving_ = false;
};

}  // namespace gpualign
