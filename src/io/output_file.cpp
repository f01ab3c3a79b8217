#include "io/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <future>
#include <optional>
#include <utility>

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/standard_streams.hpp"
#include "base/system.hpp"
#include "io/mapped_writer.hpp"
#include "io/temporary_name.hpp"

namespace gpualign {
namespace {

namespace fs = std::filesystem;

constexpr int kMostLinksFollowed = 40;  // as in the kernel
constexpr mode_t kNewFileMode = 0666;
// A shorter file is written before helpers would pay.
constexpr std::uint64_t kUnmappedBytes = 4 * MappedWriter::kWindowBytes;
constexpr std::size_t kBufferBytes = 32 << 10;

[[noreturn]] void fail(const std::string& path, int code, const std::string& detail = "") {
  if (code == EPIPE) TemporaryName::remove_all_and_die(SIGPIPE);
  if (code == ENOMEM) throw std::bad_alloc();
  throw OutputError("cannot write " + (path.empty() ? "standard output" : path) + ": " + detail +
                    errno_text(code));
}

Descriptor duplicate(int number) {
  return Descriptor(fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

std::string folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path().string() : ".";
}

// Where a path leads. With neither member set, it is a device or a pipe.
struct Destination {
  std::string file;
  int open_descriptor = -1;
};

// The N of /proc/self/fd/N, under any spelling; else -1.
int descriptor_named_by(const fs::path& link) {
  std::error_code error;
  const fs::path folder = fs::canonical(folder_of(link), error);
  if (error == std::errc::not_enough_memory) throw std::bad_alloc();
  if (folder != "/proc/" + std::to_string(getpid()) + "/fd") return -1;
  const std::string name = link.filename();
  int number = -1;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

Destination find_destination(const std::string& path) {
  if (path.empty()) return {"", STDOUT_FILENO};
  fs::path target = path;
  std::error_code error;
  for (int links = 0; fs::is_symlink(target, error); ++links) {
    if (links == kMostLinksFollowed) fail(path, ELOOP);
    if (const int number = descriptor_named_by(target); number >= 0) return {"", number};
    target = target.parent_path() / fs::read_symlink(target, error);
    if (error) fail(path, error.value());
  }
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) fail(path, EISDIR);
    if (!S_ISREG(status.st_mode)) return {};
    // Renaming would get round the protection that its owner gave the file.
    if (access(path.c_str(), W_OK) != 0) fail(path, errno);
  } else if (errno != ENOENT) {
    fail(path, errno);
  }
  const std::string folder = folder_of(target);
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    const int code = errno;
    fail(path, code, "folder " + folder + ": ");
  }
  return {target.string()};
}

std::string proc_path(const Descriptor& descriptor) {
  return "/proc/self/fd/" + std::to_string(descriptor.number());
}

// Invalid if the file system has no nameless files, or there is no /proc to name one through.
Descriptor open_nameless(const std::string& folder) {
  Descriptor file(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, kNewFileMode));
  return file.valid() && access(proc_path(file).c_str(), F_OK) == 0 ? std::move(file)
                                                                    : Descriptor();
}

// So that one program can read two outputs in step.
Descriptor widened(Descriptor pipe) {
  if (pipe.valid()) widen_pipe(pipe.number());
  return pipe;
}

// For a named pipe, this waits until it has a reader.
Descriptor open_in_place(const std::string& path) {
  Descriptor stream(TEMP_FAILURE_RETRY(open(path.c_str(), O_WRONLY | O_CLOEXEC)));
  if (!stream.valid()) fail(path, errno);
  return widened(std::move(stream));
}

}  // namespace

class OutputFile::State {
 public:
  State(std::string path, Staging staging) : path_(std::move(path)) {
    const Destination destination = find_destination(path_);
    if (std::error_code absent; destination.open_descriptor < 0 && fs::is_fifo(path_, absent)) {
      opening_ = std::async(std::launch::async, open_in_place, path_);
      return;
    }
    stream_ = open_destination(destination, staging);
    if (!stream_.valid()) fail(path_, errno);
    struct stat status {};
    if (!file_.empty() && stat(file_.c_str(), &status) == 0) {
      fchmod(stream_.number(), status.st_mode & 0777);  // not every file system has modes
    }
    buffer_.reserve(kBufferBytes);
  }

  void allow_helpers(unsigned count) {
    if (nameless_.valid() && MappedWriter::suits(nameless_.number())) helpers_ = count;
  }

  void write_header(std::string_view bytes) {
    if (!opening_.valid()) return write(bytes);
    buffer_ += bytes;
  }

  void write(std::string_view bytes) {
    if (bytes.empty()) return;
    await_reader();
    if (!stream_.valid()) throw std::logic_error("write to the finished file " + path_);
    if (helpers_ > 0 && written_ <= kUnmappedBytes && written_ + bytes.size() > kUnmappedBytes) {
      const std::size_t unmapped = kUnmappedBytes - written_;
      write_to_stream(bytes.substr(0, unmapped));
      bytes.remove_prefix(unmapped);
      start_mapping();
    }
    if (mapped_) {
      const std::size_t taken = mapped_->write(bytes);
      written_ += taken;
      bytes.remove_prefix(taken);
      if (!bytes.empty()) stop_mapping();
    }
    if (!bytes.empty()) write_to_stream(bytes);
  }

  void finish() {
    if (failure_ != 0) fail(path_, failure_);
    await_reader();
    if (!stream_.valid()) return;
    if (mapped_) stop_mapping();
    flush();
    if (close(stream_.release()) != 0) fail_for_good(errno);
  }

  void commit() {
    finish();
    if (file_.empty()) return;
    if (!nameless_.valid() || !link_nameless()) move_into_place();
    file_.clear();
  }

 private:
  // A file that lost bytes must never be committed, whatever the caller does with the error.
  [[noreturn]] void fail_for_good(int code) {
    failure_ = code;
    fail(path_, code);
  }

  void await_reader() {
    if (!opening_.valid()) return;
    stream_ = opening_.get();
    flush();
    buffer_.shrink_to_fit();  // a header may be huge
  }

  void flush() {
    if (!write_whole(stream_.number(), buffer_)) fail_for_good(errno);
    buffer_.clear();
  }

  void write_to_stream(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > kBufferBytes) flush();
    if (bytes.size() < kBufferBytes) {
      buffer_ += bytes;
    } else if (!write_whole(stream_.number(), bytes)) {
      fail_for_good(errno);
    }
    written_ += bytes.size();
  }

  void start_mapping() {
    flush();
    try {
      mapped_.emplace(nameless_.number(), static_cast<off_t>(written_), helpers_);
    } catch (const std::exception&) {
      stop_mapping();  // the stream needs no threads
    }
  }

  void stop_mapping() {
    mapped_.reset();
    if (ftruncate(nameless_.number(), static_cast<off_t>(written_)) != 0 ||
        lseek(stream_.number(), 0, SEEK_END) < 0) {
      fail_for_good(errno);
    }
  }

  Descriptor open_destination(const Destination& destination, Staging staging) {
    if (path_.empty()) return duplicate(STDOUT_FILENO);
    if (destination.open_descriptor >= 0) return widened(duplicate(destination.open_descriptor));
    if (destination.file.empty()) return open_in_place(path_);
    file_ = destination.file;
    if (staging == Staging::kNamelessIfPossible) nameless_ = open_nameless(folder_of(file_));
    if (nameless_.valid()) return duplicate(nameless_.number());
    return Descriptor(temporary_.claim(file_, [](const char* name) {
      return open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode);
    }));
  }

  // Gives the nameless file its final name if that is free (true), or else a temporary one.
  bool link_nameless() {
    const std::string source = proc_path(nameless_);
    const auto link_as = [&source](const char* name) {
      return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW);
    };
    if (link_as(file_.c_str()) == 0) return true;
    if (errno != EEXIST || temporary_.claim(file_, link_as) != 0) fail_for_good(errno);
    return false;
  }

  // ext4 answers a rename over a file by writing the new one to disk first, but not an exchange.
  void move_into_place() {
    const char* from = temporary_.path().c_str();
    struct stat earlier {};
    const bool exchanged = lstat(file_.c_str(), &earlier) == 0 && S_ISREG(earlier.st_mode) &&
                           renameat2(AT_FDCWD, from, AT_FDCWD, file_.c_str(), RENAME_EXCHANGE) == 0;
    if (!exchanged && std::rename(from, file_.c_str()) != 0) fail_for_good(errno);
    temporary_.remove();
  }

  std::string path_;
  std::string file_;  // what commit replaces; empty if written directly, or committed
  TemporaryName temporary_;
  Descriptor nameless_;  // keeps a nameless file alive between finish and commit
  Descriptor stream_;
  std::future<Descriptor> opening_;  // of a named pipe; becomes `stream_`
  std::string buffer_;
  std::optional<MappedWriter> mapped_;
  unsigned helpers_ = 0;
  std::uint64_t written_ = 0;
  int failure_ = 0;
};

OutputFile::OutputFile(std::string path, Staging staging)
    : state_(std::make_unique<State>(std::move(path), staging)) {}
OutputFile::OutputFile(OutputFile&& other) noexcept = default;
OutputFile& OutputFile::operator=(OutputFile&& other) noexcept = default;
OutputFile::~OutputFile() = default;

void OutputFile::allow_helpers(unsigned count) {
  state_->allow_helpers(count);
}

void OutputFile::write_header(std::string_view bytes) {
  state_->write_header(bytes);
}

void OutputFile::write(std::string_view bytes) {
  state_->write(bytes);
}

void OutputFile::finish() {
  state_->finish();
}

void OutputFile::commit() {
  state_->commit();
}

std::string replaced_file(const std::string& path) {
  return find_destination(path).file;
}

void sync_to_disk(const std::string& path) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent) && !fs::is_directory(path, absent)) return;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  // EINVAL: the file system has no way to sync this.
  if (!file.valid() || (fsync(file.number()) != 0 && errno != EINVAL)) fail(path, errno);
}

}  // namespace gpualign
