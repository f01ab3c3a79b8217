#pragma once

#include "gpualign/aligners/bowtie1/result_format.hpp"
#include "gpualign/aligners/bowtie1/walker.hpp"

namespace gpualign::bowtie1 {

// Answers RowQueries one after another, a step at a time. May be copied away and resumed.
template <typename Row>
class RowLocator {
 public:
  Walker<Row> walker;

  [[nodiscard]] GPUALIGN_HD bool busy() const { return query_ != nullptr; }

  GPUALIGN_HD void start(const IndexView& index, RowQuery& query) {
    query_ = &query;
    walker.start_locating(index, static_cast<Row>(query.row), query.mirror != 0);
  }

  GPUALIGN_HD void step(const IndexView& index) {
    if (walker.moving()) return walker.step_locating(index);
    query_->row = walker.text_offset();
    query_ = nullptr;
  }

 private:
  RowQuery* query_ = nullptr;
};

}  // namespace gpualign::bowtie1
