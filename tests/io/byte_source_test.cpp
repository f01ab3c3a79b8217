#include "io/byte_source.hpp"

#include <bzlib.h>
#include <fcntl.h>
#include <gmock/gmock.h>
#include <lzma.h>
#include <unistd.h>
#include <zstd.h>

#include <array>
#include <filesystem>
#include <thread>

#include "io/gzip_samples.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using namespace std::string_literals;

std::string bgzf_block(std::string_view content) {
  const std::string body = deflate_blocks(content, {.memory_level = 8}) + gzip_trailer(content);
  return "\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"s + little_endian(body.size() + 17, 2) +
         body;
}

std::string bgzf_without_end(std::string_view content) {
  std::string file;
  for (std::size_t at = 0; at < content.size(); at += 1 << 16) {
    file += bgzf_block(content.substr(at, 1 << 16));
  }
  return file;
}

std::string to_bgzf(std::string_view content) {
  return bgzf_without_end(content) + bgzf_block("");
}

std::string to_gzip(std::string_view content) {
  return gzip_member(content, {.memory_level = 8});
}

std::string to_bzip2(std::string_view content) {
  std::string file(content.size() + 1000, '\0');
  unsigned size = file.size();
  std::string input(content);
  BZ2_bzBuffToBuffCompress(file.data(), &size, input.data(), input.size(), 1, 0, 0);
  return file.substr(0, size);
}

std::string to_xz(std::string_view content) {
  std::string file(content.size() + 1000, '\0');
  std::size_t size = 0;
  const lzma_ret status =
      lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, nullptr, zlib_bytes(content), content.size(),
                              zlib_bytes(file), &size, file.size());
  EXPECT_EQ(status, LZMA_OK);
  return file.substr(0, size);
}

std::string to_zstd(std::string_view content) {
  std::string file(ZSTD_compressBound(content.size()), '\0');
  ZSTD_CCtx* const state = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(state, ZSTD_c_checksumFlag, 1);
  file.resize(ZSTD_compress2(state, file.data(), file.size(), content.data(), content.size()));
  ZSTD_freeCCtx(state);
  return file;
}

std::string repeated(const std::string& text, std::size_t count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

std::string read_bytes(ByteSource& source, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(source.read(bytes));
  return bytes;
}

std::string read_all(const std::string& path, unsigned threads, std::size_t step = 700'001) {
  const auto source = open_byte_source(path, threads);
  std::string content;
  for (std::size_t wanted = 0; content.size() == wanted; wanted += step) {
    content += read_bytes(*source, step);
  }
  EXPECT_EQ(read_bytes(*source, 1), "");
  if (std::filesystem::is_regular_file(path)) {
    EXPECT_EQ(source->stored_bytes_read(), std::filesystem::file_size(path));
  }
  return content;
}

std::size_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// A pipe that a thread fills. Its writing end stays open if it is to stall.
class Pipe {
 public:
  enum class Ending { kClose, kStall };

  Pipe(std::string bytes, Ending ending) : ending_(ending) {
    if (pipe(ends_.data()) != 0) throw std::runtime_error("cannot make a pipe");
    writer_ = std::thread([this, all = std::move(bytes)] {
      EXPECT_EQ(write(ends_[1], all.data(), all.size()), std::ssize(all));
      if (ending_ == Ending::kClose) close(ends_[1]);
    });
  }
  ~Pipe() {
    writer_.join();
    close(ends_[0]);
    if (ending_ == Ending::kStall) close(ends_[1]);
  }

  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(ends_[0]); }

 private:
  Ending ending_;
  std::array<int, 2> ends_{};
  std::thread writer_;
};

struct Format {
  const char* name;
  std::string (*compress)(std::string_view);
};

void PrintTo(const Format& format, std::ostream* out) {
  *out << format.name;
}

class Compressed : public ::testing::TestWithParam<Format> {
 protected:
  static constexpr std::size_t kMembers = 6;  // enough content for threads to start

  [[nodiscard]] std::string write(const std::string& bytes) const {
    return folder_.write("reads.txt", bytes);
  }
  void expect_fault(const std::string& bytes, const std::string& cause) const {
    for (const unsigned threads : {1, 4}) {
      EXPECT_THAT([&] { read_all(write(bytes), threads); },
                  ThrowsMessage<InputError>(AllOf(HasSubstr("reads.txt: "), HasSubstr(cause))));
    }
  }

  const ScratchFolder folder_;
  const std::string content_ = sample_fastq(300'000);
  const std::string member_ = GetParam().compress(content_);
};

TEST_P(Compressed, IsKnownByContentInFilesAndPipes) {
  const std::string file = repeated(member_, kMembers) + GetParam().compress("");
  const std::string content = repeated(content_, kMembers);
  for (const unsigned threads : {1, 4}) {
    EXPECT_TRUE(read_all(write(file), threads) == content);
    EXPECT_TRUE(read_all(Pipe(file, Pipe::Ending::kClose).path(), threads) == content);
    EXPECT_EQ(read_all(write(GetParam().compress("")), threads), "");
    EXPECT_EQ(read_all(write(GetParam().compress("ACGT")), threads, 1), "ACGT");
  }
}

TEST_P(Compressed, MayBeFollowedByBytesThatCannotBeData) {
  EXPECT_TRUE(read_all(write(member_ + std::string(300'000, '\0')), 4) == content_);
  for (const unsigned threads : {1, 4}) {
    const auto source = open_byte_source(write(member_ + "block index"), threads);
    EXPECT_TRUE(read_bytes(*source, content_.size() + 1) == content_);
    EXPECT_THAT(source->warnings(), ::testing::ElementsAre(HasSubstr("ignored 11 bytes")));
  }
  expect_fault(member_ + "\0\0\0\0@r\nACGT\n"s, "trailing garbage");
  expect_fault(member_ + "\nACGT\n", "trailing garbage");
  expect_fault(member_ + "??" + member_.substr(2), "trailing garbage");
}

TEST_P(Compressed, IsAnErrorWhereverItIsCut) {
  const std::string file = GetParam().compress(content_.substr(0, 60));
  for (std::size_t size = 3; size < file.size(); ++size) {
    SCOPED_TRACE(size);
    if (file.substr(size) == bgzf_block("")) continue;  // BgzfWithoutItsEndBlockGetsAWarning
    expect_fault(file.substr(0, size), "truncated");
  }
  expect_fault(member_ + member_.substr(0, member_.size() / 2), "truncated");
}

TEST_P(Compressed, IsAnErrorIfCorrupt) {
  std::string file = member_;
  file[file.size() / 2] ^= 0x10;
  expect_fault(file, "corrupt");
}

TEST_P(Compressed, FaultWaitsUntilItIsReached) {
  std::string corrupt = member_;
  corrupt[corrupt.size() / 2] ^= 0x10;
  const std::string good = repeated(content_, kMembers);
  for (const std::string& ending : {corrupt, member_.substr(0, 30)}) {
    const auto source = open_byte_source(write(repeated(member_, kMembers) + ending), 4);
    EXPECT_TRUE(read_bytes(*source, good.size() - 10) == good.substr(0, good.size() - 10));
    std::string rest(1 << 20, '\0');
    try {
      ADD_FAILURE() << "no fault in " << source->read(rest) << " bytes";
    } catch (const InterruptedRead& fault) {
      EXPECT_TRUE(rest.substr(0, fault.bytes_filled()).starts_with(good.substr(good.size() - 10)));
    }
    EXPECT_THROW((void)source->read(rest), InputError);
  }
}

TEST_P(Compressed, StalledPipeGivesWhatItHasAndCanBeLeft) {
  const Pipe pipe(repeated(member_, kMembers), Pipe::Ending::kStall);
  const auto source = open_byte_source(pipe.path(), 4);
  EXPECT_TRUE(read_bytes(*source, kMembers * content_.size()) == repeated(content_, kMembers));
}

TEST_P(Compressed, SmallFileStartsNoThread) {
  const std::size_t before = thread_count();
  const auto source = open_byte_source(write(member_), 16);
  EXPECT_TRUE(read_bytes(*source, 1 << 20) == content_);
  EXPECT_LE(thread_count(), before);
}

INSTANTIATE_TEST_SUITE_P(Formats, Compressed,
                         ::testing::Values(Format{"gzip", to_gzip}, Format{"bgzf", to_bgzf},
                                           Format{"bzip2", to_bzip2}, Format{"xz", to_xz},
                                           Format{"zstd", to_zstd}));

class ByteSourceTest : public ::testing::Test {
 protected:
  const ScratchFolder folder_;
  const std::string content_ = sample_fastq(300'007);
};

TEST_F(ByteSourceTest, BgzfWithoutItsEndBlockGetsAWarning) {
  const std::string path = folder_.write("cut.gz", bgzf_without_end(content_));
  for (const unsigned threads : {1, 4}) {
    const auto source = open_byte_source(path, threads);
    EXPECT_TRUE(read_bytes(*source, content_.size() + 1) == content_);
    EXPECT_THAT(source->warnings(), ::testing::ElementsAre(HasSubstr("end-of-file block")));
  }
}

TEST_F(ByteSourceTest, BgzfAndOrdinaryGzipMayBeJoined) {
  const std::string file = repeated(to_bgzf(content_) + to_gzip(content_), 2);
  EXPECT_TRUE(read_all(folder_.write("mixed.gz", file), 4) == repeated(content_, 4));
}

TEST_F(ByteSourceTest, ZstdMayStartWithASkippableFrame) {
  const std::string file = "\x50\x2a\x4d\x18\x02\0\0\0ab"s + to_zstd("ACGT");
  EXPECT_EQ(read_all(folder_.write("reads.zst", file), 1), "ACGT");
}

TEST_F(ByteSourceTest, LargeGzipIsSharedAmongThreadsAndCanBeLeft) {
  const std::string blocks = deflate_blocks(content_, {.memory_level = 8, .flush = Z_SYNC_FLUSH});
  const std::string content = repeated(content_, 40);
  const std::string path =
      folder_.write("large.gz", framed(repeated(blocks, 40) + deflate_blocks(""), content));
  EXPECT_TRUE(read_all(path, 4) == content);
  const auto source = open_byte_source(path, 6);
  EXPECT_EQ(read_bytes(*source, 10), content.substr(0, 10));
  EXPECT_GT(thread_count(), 6U);
}

TEST_F(ByteSourceTest, PlainBytesComeAsTheyAre) {
  for (const std::string& text : {""s, "B"s, "BZh9\tACGT\tIIII\n"s, "\0\0"s, content_}) {
    EXPECT_TRUE(read_all(folder_.write("reads.gz", text), 4) == text);
    EXPECT_TRUE(read_all(Pipe(text, Pipe::Ending::kClose).path(), 4) == text);
  }
  const std::string large = repeated(content_, 30);
  EXPECT_TRUE(read_all(folder_.write("large", large), 4, 2'000'003) == large);
}

TEST_F(ByteSourceTest, FileThatShrinksIsAnError) {
  for (const unsigned threads : {1, 4}) {
    const std::string path = folder_.write("large", repeated(content_, 30));
    const auto source = open_byte_source(path, threads);
    std::filesystem::resize_file(path, 3 << 20);
    EXPECT_EQ(read_bytes(*source, 2 << 20).size(), 2U << 20);
    EXPECT_THAT([&] { read_bytes(*source, 2 << 20); },
                ThrowsMessage<InputError>(HasSubstr("large: the file shrank")));
  }
}

TEST_F(ByteSourceTest, StandardInputIsReadFromWhereItStands) {
  const int saved = dup(STDIN_FILENO);
  const int file = open(folder_.write("in", "skip" + to_gzip("ACGT")).c_str(), O_RDONLY);
  lseek(file, 4, SEEK_SET);
  dup2(file, STDIN_FILENO);
  EXPECT_EQ(read_all("-", 4), "ACGT");
  EXPECT_EQ(read_all("-", 4), "");
  dup2(saved, STDIN_FILENO);
  close(saved);
  close(file);
}

TEST_F(ByteSourceTest, NamesWhatCannotBeOpened) {
  EXPECT_THAT([&] { (void)open_byte_source(folder_.path("absent"), 1); },
              ThrowsMessage<InputError>(HasSubstr("absent: cannot open: No such file")));
  EXPECT_THAT([&] { (void)open_byte_source(folder_.root(), 1); },
              ThrowsMessage<InputError>(HasSubstr(folder_.root() + ": is a directory")));
}

}  // namespace
}  // namespace gpualign::testing
