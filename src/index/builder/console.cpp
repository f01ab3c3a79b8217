#include "index/builder/console.hpp"

#include <unistd.h>

namespace gpualign::build {

Console::Console(std::FILE* stream, bool quiet)
    : stream_(stream), quiet_(quiet), shows_progress_(!quiet && isatty(fileno(stream)) != 0) {}

Console::~Console() {
  progress("");
}

void Console::warn(const std::string& text) {
  print("Warning: " + text, true);
}

void Console::note(const std::string& text) {
  if (!quiet_) print("# " + text, true);
}

void Console::progress(const std::string& text) {
  if (shows_progress_) print(text, false);
}

void Console::print(const std::string& text, bool whole_line) {
  constexpr const char* kEraseLine = "\r\033[K";
  const std::lock_guard lock(mutex_);
  if (!whole_line && text == open_line_) return;
  std::fprintf(stream_, "%s%s%s", open_line_.empty() ? "" : kEraseLine, text.c_str(),
               whole_line ? "\n" : "");
  std::fflush(stream_);
  open_line_ = whole_line ? "" : text;
}

}  // namespace gpualign::build
