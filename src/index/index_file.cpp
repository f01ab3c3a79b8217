#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "index/file_parts.hpp"
#include "index/index_files.hpp"

namespace gpualign {

std::string why_unreachable(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return "";
  const std::string cause = "cannot be opened: " + errno_text(errno);
  std::error_code no_link;
  const std::filesystem::path target = std::filesystem::read_symlink(path, no_link);
  return no_link ? cause : "is a link to " + target.string() + ", which " + cause;
}

IndexFile::IndexFile(std::string path) : path_(std::move(path)) {
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0) refuse(why_unreachable(path_));
  if (!S_ISREG(status.st_mode)) refuse("is not a regular file");
  size_ = static_cast<std::uint64_t>(status.st_size);
  descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) refuse("cannot be opened: " + errno_text(errno));
}

IndexFile::IndexFile(IndexFile&& other) noexcept {
  *this = std::move(other);
}

IndexFile& IndexFile::operator=(IndexFile&& other) noexcept {
  std::swap(path_, other.path_);
  std::swap(descriptor_, other.descriptor_);
  std::swap(size_, other.size_);
  return *this;
}

IndexFile::~IndexFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void IndexFile::read(std::uint64_t offset, void* destination, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count = pread(descriptor_, static_cast<char*>(destination) + done, bytes - done,
                                static_cast<off_t>(offset + done));
    if (count == 0) refuse("is cut short; is it still being written?");
    if (count < 0 && errno != EINTR) refuse("cannot be read: " + errno_text(errno));
    if (count > 0) done += static_cast<std::size_t>(count);
  }
}

void IndexFile::check_not_replaced() const {
  struct stat opened {};
  struct stat named {};
  if (fstat(descriptor_, &opened) != 0 || stat(path_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino) {
    refuse("was replaced while the index was being opened; run again");
  }
}

void IndexHalf::refuse_samples() const {
  sample_file.refuse("does not fit " + bwt_file.path() +
                     ": one of them is damaged or from another build; build the index again");
}

void IndexFile::refuse(const std::string& cause) const {
  throw InputError("index file " + path_ + " " + cause);
}

}  // namespace gpualign
