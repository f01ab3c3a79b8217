#pragma once

#include "index/index_files.hpp"

namespace gpualign {

// Spot checks that the files describe one text, which catches same-sized files from different
// builds. The BWTs must have passed BwtReader whole.
void cross_check(const IndexFiles& index);

}  // namespace gpualign
