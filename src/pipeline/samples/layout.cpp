#include "pipeline/samples/layout.hpp"

#include <algorithm>

#include "records/paths.hpp"

namespace gpualign::samples {

std::vector<std::string> Layout::outputs(const Sample& sample) const {
  std::vector<std::string> paths =
      records::side_file_paths(sample.options.input, sample.options.output);
  std::erase(paths, kDiscarded);
  if (sample.options.stages.writes_alignments)
    paths.insert(paths.begin(), sample.options.output.path);
  std::ranges::move(stage_output_paths(sample.options), std::back_inserter(paths));
  paths.push_back(log(sample.name));
  return paths;
}

}  // namespace gpualign::samples
