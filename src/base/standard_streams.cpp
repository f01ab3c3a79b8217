#include "base/standard_streams.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gpualign {
namespace {

// A file opened later would take a closed one's number, and get what is meant for the stream. The
// stand-ins for input and output are opened the wrong way round, so that their use still fails.
void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) >= 0) continue;
    if (open("/dev/null", descriptor == STDOUT_FILENO ? O_RDONLY : O_WRONLY) != descriptor) {
      throw OutputError("a standard stream is closed, and /dev/null cannot stand in for it");
    }
  }
}

void make_stderr_wait() {
  cookie_io_functions_t functions{};
  functions.write = [](void*, const char* bytes, std::size_t size) {
    return static_cast<ssize_t>(write_whole(STDERR_FILENO, {bytes, size}) ? size : 0);
  };
  std::FILE* const stream = fopencookie(nullptr, "w", functions);
  if (stream == nullptr) throw std::bad_alloc();
  std::setvbuf(stream, nullptr, _IONBF, 0);
  stream->_fileno = STDERR_FILENO;  // for isatty(fileno(stderr))
  stderr = stream;
}

}  // namespace

void prepare_standard_streams() {
  reserve_standard_descriptors();
  make_stderr_wait();
}

bool write_whole(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd room{descriptor, POLLOUT, 0};
      poll(&room, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

void print_output(std::string_view text) {
  if (!write_whole(STDOUT_FILENO, text))
    throw OutputError("cannot write standard output: " + errno_text(errno));
}

void tell(const std::string& lines) {
  std::fputs(lines.c_str(), stderr);
}

std::string warning_line(std::string_view sentence) {
  // The sentence may quote a name, which must neither end the line nor steer the terminal.
  return "# warning: " + without_control_bytes(std::string(sentence)) + "\n";
}

}  // namespace gpualign
