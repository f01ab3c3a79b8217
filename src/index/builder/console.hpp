// The builder's messages, and a line of progress if they go to a terminal.
#pragma once

#include <cstdio>
#include <mutex>
#include <string>

namespace gpualign::build {

// Any thread may use it.
class Console {
 public:
  Console(std::FILE* stream, bool quiet);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void warn(const std::string& text);
  void note(const std::string& text);
  // Replaces the line of progress.
  void progress(const std::string& text);

 private:
  void print(const std::string& text, bool whole_line);

  std::FILE* stream_;
  bool quiet_;
  bool shows_progress_;
  std::mutex mutex_;
  std::string open_line_;
};

}  // namespace gpualign::build
