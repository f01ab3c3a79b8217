// The columns of featureCounts' table that describe a row: Geneid, Chr, Start, End, Strand, Length.
#pragma once

#include <string>
#include <vector>

#include "counting/annotation.hpp"

namespace gpualign::counting {

// One for each gene, or for each feature, in order of first appearance.
[[nodiscard]] std::vector<std::string> describe_rows(const Annotation& annotation,
                                                     bool row_per_feature);

}  // namespace gpualign::counting
