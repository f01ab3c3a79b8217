#include "pipeline/samples/layout.hpp"

#include "records/paths.hpp"

namespace gpualign::samples {

void Layout::create_folders() const {
  std::error_code error;
  std::filesystem::create_directories(records(), error);
  if (error) throw OutputError("cannot create " + records().string() + ": " + error.message());
}

std::vector<std::string> Layout::outputs(const Sample& sample) const {
  std::vector<std::string> paths =
      records::side_file_paths(sample.options.input, sample.options.output);
  std::erase(paths, kDiscarded);
  paths.insert(paths.begin(), sample.options.output.path);
  paths.push_back(log(sample.name));
  return paths;
}

}  // namespace gpualign::samples
