// The FASTQ files of Cock et al. 2010, against a reader written here for valid files only.
#include <gmock/gmock.h>
#include <zlib.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "reads/drain.hpp"
#include "support/scratch_folder.hpp"

namespace gpualign::testing {
namespace {

namespace fs = std::filesystem;

using Reads = std::vector<std::string>;

struct Entry {
  std::string name;
  std::string bases;
  std::string qualities;
};

std::string inflated(const fs::path& path) {
  std::string text(1 << 20, '\0');
  gzFile file = gzopen(path.c_str(), "rb");
  text.resize(std::max(0, gzread(file, text.data(), text.size())));
  EXPECT_EQ(gzclose(file), Z_OK);
  return text;
}

std::vector<Entry> entries_in(const fs::path& path) {
  std::string text = inflated(path);
  std::erase(text, '\r');
  std::istringstream lines(text);
  std::vector<Entry> entries;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) continue;
    Entry& entry = entries.emplace_back(Entry{line.substr(1), "", ""});
    while (std::getline(lines, line) && !line.starts_with('+')) entry.bases += line;
    while (entry.qualities.size() < entry.bases.size() && std::getline(lines, line)) {
      entry.qualities += line;
    }
    for (char& base : entry.bases) {
      const std::size_t code = std::string_view("ACGTUacgtu").find(base);
      base = code == std::string_view::npos ? 'N' : "ACGTT"[code % 5];
    }
  }
  return entries;
}

Reads expected_reads(const fs::path& path, int quality_shift = 0) {
  Reads reads;
  for (Entry& entry : entries_in(path)) {
    for (char& quality : entry.qualities) quality = static_cast<char>(quality + quality_shift);
    reads.push_back(describe({entry.name, entry.bases, entry.qualities, {}}));
  }
  EXPECT_FALSE(reads.empty());
  return reads;
}

// With every liberty at once: a byte-order mark, CRLF, blank lines, lower case, U for T, wrapped
// lines and no final line end.
std::string saved_carelessly(const std::vector<Entry>& entries) {
  const auto wrapped = [](const std::string& line) {
    std::string lines = line.substr(0, 11);
    for (std::size_t at = 11; at < line.size(); at += 11) lines += "\r\n" + line.substr(at, 11);
    return lines;
  };
  std::string text = "\xEF\xBB\xBF";
  for (Entry entry : entries) {
    for (char& base : entry.bases) base = base == 'T' ? 'u' : static_cast<char>(std::tolower(base));
    text += "\r\n\r\n@" + entry.name + "\r\n" + wrapped(entry.bases) + "\r\n+\r\n" +
            wrapped(entry.qualities);
  }
  return text;
}

Drained read_file(const fs::path& path, QualityScale scale = QualityScale::kPhred33) {
  InputOptions options;
  options.reads = {path};
  options.quality_scale = scale;
  return drain(options);
}

Reads valid_reads(const fs::path& path, QualityScale scale = QualityScale::kPhred33) {
  const Drained all = read_file(path, scale);
  EXPECT_EQ(all.error, "");
  return all.reads;
}

class FastqFormatSuite : public ::testing::Test {
 protected:
  void SetUp() override {
    const char* const data = std::getenv("GPUALIGN_REAL_DATA");
    if (data == nullptr) GTEST_SKIP() << "GPUALIGN_REAL_DATA is not set";
    for (const fs::path& path : fs::directory_iterator(fs::path(data) / "fastq-format-suite")) {
      const std::string name = path.filename();
      const bool bowtie_reads_it =
          name.starts_with("error_diff_ids") || name.starts_with("error_qual_del");
      (name.starts_with("error_") && !bowtie_reads_it ? invalid_ : valid_).push_back(path);
    }
    ASSERT_EQ(invalid_.size(), 20U);
    ASSERT_EQ(valid_.size(), 39U);
  }

  std::vector<fs::path> valid_;
  std::vector<fs::path> invalid_;
};

TEST_F(FastqFormatSuite, InvalidFilesAreRefusedByNameAndRecord) {
  for (const fs::path& path : invalid_) {
    EXPECT_THAT(read_file(path).error, ::testing::StartsWith(path.string() + ": record "));
  }
}

TEST_F(FastqFormatSuite, ValidFilesAreReadRightHoweverTheyAreSaved) {
  const ScratchFolder folder;
  for (const fs::path& path : valid_) {
    SCOPED_TRACE(path);
    const Reads expected = expected_reads(path);
    EXPECT_EQ(valid_reads(path), expected);
    EXPECT_EQ(valid_reads(folder.write("in", saved_carelessly(entries_in(path)))), expected);
  }
}

TEST_F(FastqFormatSuite, OldEncodingsBecomePhred33) {
  unsigned phred64_files = 0;
  unsigned solexa_files = 0;
  for (const fs::path& path : valid_) {
    SCOPED_TRACE(path);
    const std::string name = path.filename();
    if (name.ends_with("_illumina.fastq.gz")) {
      EXPECT_EQ(valid_reads(path, QualityScale::kPhred64), expected_reads(path, 33 - 64));
      ++phred64_files;
    } else if (name.starts_with("solexa_full_range") && name.ends_with("_solexa.fastq.gz")) {
      EXPECT_EQ(valid_reads(path, QualityScale::kSolexa),
                expected_reads(path.parent_path() / "solexa_full_range_as_sanger.fastq.gz"));
      ++solexa_files;
    }
  }
  EXPECT_EQ(phred64_files, 8U);
  EXPECT_EQ(solexa_files, 2U);
}

}  // namespace
}  // namespace gpualign::testing
