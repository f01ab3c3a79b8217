#include "io/input_file.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/system.hpp"
#include "base/text.hpp"

namespace gpualign::stream {
namespace {

int open_for_reading(const std::string& path) {
  if (path == "-") return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  return TEMP_FAILURE_RETRY(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(input_label(path)),
      file_(checked(open_for_reading(path), "open")),
      interruption_(checked(eventfd(0, EFD_CLOEXEC), "open")) {
  struct stat status {};
  (void)checked(fstat(file_.number(), &status), "open");
  if (S_ISDIR(status.st_mode)) throw error("is a directory, not a file");
  // The usual 64 KB would wake both ends 16 times as often.
  if (S_ISFIFO(status.st_mode)) widen_pipe(file_.number());
  if (S_ISREG(status.st_mode)) {
    const off_t origin = lseek(file_.number(), 0, SEEK_CUR);
    if (origin >= 0 && origin < status.st_size) {
      origin_ = origin;
      size_ = status.st_size - origin;
    }
  }
  buffer_.reserve(kBufferBytes);
}

InputFile::~InputFile() {
  // Standard input shares its offset with whoever reads it next.
  if (is_regular()) lseek(file_.number(), static_cast<off_t>(origin_ + position_), SEEK_SET);
}

bool InputFile::fetch() {
  const std::string_view kept = buffered();
  if (kept.size() == kBufferBytes) return false;
  std::memmove(buffer_.data(), kept.data(), kept.size());
  buffer_.resize(kept.size());
  consumed_ = 0;
  const std::size_t count =
      read_past_buffer({buffer_.data() + kept.size(), kBufferBytes - kept.size()});
  buffer_.resize(kept.size() + count);
  return count > 0;
}

std::string_view InputFile::peek(std::size_t count) {
  while (buffered().size() < count && fetch()) {
  }
  return buffered();
}

void InputFile::consume(std::size_t count) {
  consumed_ += count;
  position_ += count;
}

std::size_t InputFile::read_some(std::span<char> destination) {
  if (!buffered().empty()) {
    const std::size_t count = buffered().copy(destination.data(), destination.size());
    consume(count);
    return count;
  }
  const std::size_t count = read_past_buffer(destination);
  position_ += count;
  return count;
}

void InputFile::read_at(std::uint64_t offset, std::span<char> destination) const {
  while (!destination.empty()) {
    const std::size_t count = read_regular(offset, destination);
    offset += count;
    destination = destination.subspan(count);
  }
}

void InputFile::seek(std::uint64_t offset) {
  buffer_.clear();
  consumed_ = 0;
  position_ = offset;
  ended_ = false;
}

void InputFile::interrupt() const {
  eventfd_write(interruption_.number(), 1);
}

InputError InputFile::error(const std::string& cause) const {
  return InputError(name_ + ": " + cause);
}

int InputFile::checked(int result, const char* action) const {
  if (result >= 0) return result;
  const int code = errno;
  throw error(std::string("cannot ") + action + ": " + errno_text(code));
}

std::size_t InputFile::read_past_buffer(std::span<char> destination) {
  if (ended_) return 0;  // a terminal would wait for a second end
  const std::size_t count = is_regular() ? read_regular(position_ + buffered().size(), destination)
                                         : read_pipe(destination);
  ended_ = count == 0;
  return count;
}

// Linux moves under 2 GB in one call, so a count fits an int.
std::size_t InputFile::read_regular(std::uint64_t offset, std::span<char> destination) const {
  const auto at = static_cast<off_t>(origin_ + offset);
  const int count =
      checked(TEMP_FAILURE_RETRY(pread(file_.number(), destination.data(), destination.size(), at)),
              "read");
  if (count == 0 && offset < size_) throw error("the file shrank while it was being read");
  return count;
}

std::size_t InputFile::read_pipe(std::span<char> destination) const {
  for (;;) {
    std::array<pollfd, 2> waits{{{file_.number(), POLLIN, 0}, {interruption_.number(), POLLIN, 0}}};
    (void)checked(TEMP_FAILURE_RETRY(poll(waits.data(), waits.size(), -1)), "read");
    if (waits[1].revents != 0) throw error("reading was interrupted");
    const ssize_t count = read(file_.number(), destination.data(), destination.size());
    if (count >= 0 || (errno != EINTR && errno != EAGAIN)) return checked(count, "read");
  }
}

}  // namespace gpualign::stream
