#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gpualign::testing {

// A temporary folder that goes away with its contents.
class ScratchFolder {
 public:
  ScratchFolder() : root_(std::filesystem::temp_directory_path() / "gpualign-test-XXXXXX") {
    if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error("cannot create " + root_);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string path(const std::string& name) const { return root_ + "/" + name; }

  // Gives the file's path.
  std::string write(const std::string& name, std::string_view content) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

  [[nodiscard]] std::string read(const std::string& name) const {
    std::ifstream file(path(name), std::ios::binary);
    if (!file) throw std::runtime_error("cannot open " + path(name));
    std::ostringstream content;
    content << file.rdbuf();
    return content.str();
  }

 private:
  std::string root_;
};

}  // namespace gpualign::testing
