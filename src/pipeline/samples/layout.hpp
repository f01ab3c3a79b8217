// Where a sample's files lie in --out-dir.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipeline/samples/samples.hpp"

namespace gpualign::samples {

class Layout {
 public:
  explicit Layout(const std::string& out_dir) : folder_(out_dir) {}

  [[nodiscard]] std::string file(const std::string& sample, const std::string& suffix) const {
    return folder_ / (sample + '.' + suffix);
  }
  [[nodiscard]] std::string log(const std::string& sample) const { return file(sample, "log"); }
  [[nodiscard]] std::string record(const std::string& sample) const {
    return records() / (sample + ".done");
  }
  [[nodiscard]] std::string counts(const std::string& sample) const {
    return records() / (sample + ".counts");
  }

  // All that the sample may write, but for its record.
  [[nodiscard]] std::vector<std::string> outputs(const Sample& sample) const;

  // No sample's name starts with a dot.
  [[nodiscard]] std::filesystem::path records() const { return folder_ / ".gpualign"; }

 private:
  std::filesystem::path folder_;
};

inline constexpr const char* kDiscarded = "/dev/null";

}  // namespace gpualign::samples
