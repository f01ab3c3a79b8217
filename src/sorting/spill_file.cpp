#include "sorting/spill_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/error.hpp"
#include "io/temporary_name.hpp"

namespace gpualign::sorting {

SpillFile::SpillFile(std::string folder)
    : folder_(std::move(folder)),
      descriptor_(open(folder_.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)) {
  if (descriptor_ >= 0) return;
  TemporaryName name;  // for file systems such as NFS; it goes at once, and the open file stays
  descriptor_ = name.claim(folder_ + "/gpualign-sort", [](const char* path) {
    return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  });
  if (descriptor_ < 0) fail("create", errno_text(errno));
}

SpillFile::~SpillFile() {
  close(descriptor_);
}

std::uint64_t SpillFile::append(std::string_view bytes) {
  const std::uint64_t offset = size_.fetch_add(bytes.size());
  overwrite(offset, bytes);
  return offset;
}

void SpillFile::overwrite(std::uint64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("write", errno_text(errno));
    bytes.remove_prefix(count);
    offset += count;
  }
}

void SpillFile::read(std::uint64_t offset, std::span<char> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail("read", count < 0 ? errno_text(errno) : "it ends early");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

void SpillFile::fail(std::string_view action, std::string_view cause) const {
  throw OutputError(
      fmt::format("cannot {} a temporary file for sorting in {}: {}; name another temporary folder",
                  action, folder_, cause));
}

}  // namespace gpualign::sorting
