#include "pipeline/samples/samples.hpp"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <latch>
#include <mutex>
#include <thread>

#include "aligners/bowtie1/aligner.hpp"
#include "io/output_file.hpp"
#include "support/scratch_folder.hpp"

namespace {
std::function<int(int)> on_fsync;
}

// Stands in for libc's.
extern "C" int fsync(int descriptor) {
  return on_fsync ? on_fsync(descriptor) : 0;
}

namespace gpualign {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

// Runs in a scratch folder with the read files a.fq to h.fq.
class Samples : public ::testing::Test {
 protected:
  Samples() {
    fs::current_path(folder.root());
    for (char name = 'a'; name <= 'h'; ++name) folder.write(name + ".fq"s, "reads");
    folder.write("index.1.ebwt", "index");
    options.index_prefix = "index";
    options.output.format = OutputFormat::kSam;
    options.samples = {.sheet_path = "sheet", .out_dir = "out"};
  }
  ~Samples() override {
    fs::current_path(start);
    on_fsync = nullptr;
  }

  std::vector<Sample> plan(const std::string& sheet) {
    folder.write("sheet", sheet);
    return plan_samples(options);
  }

  // "name:reads:mates " for each sample, or the error.
  std::string digest(const std::string& sheet) {
    std::string text;
    try {
      for (const Sample& sample : plan(sheet)) {
        text += sample.name + ':';
        for (const std::string& file : sample.options.input.reads) text += file;
        text += ':';
        for (const std::string& file : sample.options.input.mates) text += file;
        text += ' ';
      }
    } catch (const InputError& error) {
      return error.what();
    }
    return text;
  }

  std::string warnings(const std::string& sheet) {
    return stderr_of([&] { plan(sheet); });
  }

  static std::string stderr_of(const std::function<void()>& action) {
    ::testing::internal::CaptureStderr();
    EXPECT_NO_THROW(action());
    return ::testing::internal::GetCapturedStderr();
  }

  // Keeps the size and the time of modification, as `cp -p` may.
  void replace_unnoticeably(const std::string& name) const {
    const auto time = fs::last_write_time(name);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // past a tick of the file clock
    folder.write(name, std::string(fs::file_size(name), 'x'));
    fs::last_write_time(name, time);
  }

  // Gives the names of the samples that were started.
  std::vector<std::string> run(const std::string& names) {
    std::string sheet = "sample,reads\n";
    for (const char name : names) sheet += name + ","s + name + ".fq\n";
    return run(plan(sheet), outcome);
  }

  std::vector<std::string> run(const std::vector<Sample>& samples, SamplesOutcome& result) const {
    std::mutex mutex;
    std::vector<std::string> started;
    create_folders(options);
    result = run_samples(options, samples,
                         {stamp_files({"index.1.ebwt", "index.3.ebwt"}),
                          {},
                          bowtie1::ReadAligner(options).settings(),
                          [&](const RunOptions& sample, const OnProgress&) {
                            {
                              const std::lock_guard lock(mutex);
                              started.push_back(fs::path(sample.output.path).stem());
                            }
                            OutputFile output(sample.output.path);
                            output.write("alignments");
                            during_alignment(sample);
                            output.commit();
                            RunResult counted;
                            counted.reads = 4;
                            counted.summary = bowtie1::summary_text(
                                {.reads = 4, .unaligned = 1, .single_alignments = 3}, {});
                            return counted;
                          },
                          bowtie1::read_summary_line});
    return started;
  }

  const fs::path start = fs::current_path();
  testing::ScratchFolder folder;
  bowtie1::AlignOptions options;
  SamplesOutcome outcome;
  std::function<void(const RunOptions&)> during_alignment = [](const RunOptions&) {};
};

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : u"\uFEFF" + text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST_F(Samples, SheetsAsSpreadsheetsSaveThemGiveOneResult) {
  for (const char* sheet : {
           "sample\treads\treads2\nx\ta.fq\ny\tb.fq\tc.fq\n",
           "\xEF\xBB\xBFsample,reads,reads2\r\nx,a.fq,\r\ny,b.fq,c.fq",
           "sample;reads;reads2\rx;a.fq;\ry;b.fq;c.fq\r\x1A",
           "sep=;\n\"sample\";\"reads\";\"reads2\"\n\"x\";\"a.fq\";NA\n\"y\"; \"b.fq\" ;\"c.fq\"\n",
           ("\"Run 5, sample reads,,\n\n,,\n Sample , READS ,Reads 2,,\n,,\nx\xC2\xA0, "
            "a.fq\n\ny,b.fq,c.fq,,,\n"),
           "note,fastq_2,sample,fastq_1\n\"two\nlines, \"\"q\"\"\",,x,a.fq\n5\" tube,c.fq,y,b.fq\n",
           "#sample,reads,reads2\nx,a.fq\n#z,\"d.fq\n#sample,reads,reads2\ny,b.fq,c.fq\n",
           ("sample,reads,reads2\nx,\u00A0\"a.fq\"\u00A0\n\uFEFF\"sample\",reads,reads2\n"
            "y,b.fq,\"c.fq\""),
           "sample,reads,reads2\nx,a.fq\nsample,reads,reads2\ny,b.fq,c.fq\n",
       }) {
    EXPECT_EQ(digest(sheet), "x:a.fq: y:b.fq:c.fq ") << sheet;
  }
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(digest(utf16(u"sample\treads\r\né猫🐟\ta.fq\r\n", big_endian)), "é猫🐟:a.fq: ");
  }
  EXPECT_EQ(digest("sample,reads\n#1,a.fq\n"), "#1:a.fq: ");
}

TEST_F(Samples, ASampleMayHaveSeveralFiles) {
  EXPECT_EQ(digest("sample,reads,reads2\nx,\"a.fq, b.fq\",\"c.fq,d.fq\"\n"),
            "x:a.fqb.fq:c.fqd.fq ");
  EXPECT_EQ(digest("sample,fastq_1,fastq_2\nx,a.fq,c.fq\ny,e.fq,\nx,b.fq,d.fq\n"),
            "x:a.fqb.fq:c.fqd.fq y:e.fq: ");
}

TEST_F(Samples, FaultsAreNamedWithTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "sheet: no line is a header"},
      {"sample reads\nx a.fq\n", "separated by tabs, commas or semicolons"},
      {"PK\x03\x04", "workbook"},
      {"s\0a\0"s, "not plain text"},
      {"sample,reads\n\n", "no sample follows"},
      {"title\nsample,reads,fastq_1\n", "line 2: another column means the same"},
      {"sample,reads,R2\nx,a.fq,b.fq\n", "line 1: name the column 'R2'"},
      {"sample,reads\n,a.fq\n", "line 2: the sample has no name"},
      {"sample,reads\n../x,a.fq\n", "line 2: the sample's name '../x'"},
      {"sample,reads\n/x,a.fq\n", "cannot hold a slash"},
      {"sample,reads\n..,a.fq\n", "start with a dot"},
      {"sample,reads\n\"x\ny\",a.fq\n", "control character"},
      {"sample,reads\nZo\xEB,a.fq\n", "not UTF-8"},
      {"sample,reads\n" + std::string(161, 'x') + ",a.fq\n", "longer than 160"},
      {"sample,reads\nx,\n", "line 2: sample 'x' has no file"},
      {"sample,reads,note\nx,a.fq,\"\n\"\ny,z.fq\n", "line 4: cannot read 'z.fq': No such file"},
      {"sample,reads\nx,.\n", "is a folder"},
      {"sample,reads\nx,-\n", "standard input"},
      {"sample,reads\nx,a.fq,b.fq\n", "more cells than the header"},
      {"sample,reads\nx,\"a.fq\ny,b.fq\n", "line 2: a quote is not closed"},
      {"sample,reads,note\nx,a.fq,\"big\" one\ny,b.fq,\"\"\n", "line 2: a quote is not closed"},
      {"sample;reads;reads2\nx;a.fq,b.fq;c.fq\n", "as many files"},
      {"sample,reads,reads2\nx,a.fq,./a.fq\n", "lists './a.fq' twice"},
      {"sample,reads\nx,a.fq\nx,b.fq\n", "line 3: sample 'x' is also on line 2"},
      {"sample,fastq_1\nx,a.fq\nx,a.fq\n", "line 3: sample 'x' lists 'a.fq' twice"},
      {"sample,fastq_1,replicate\nx,a.fq,1\nx,b.fq,2\n", "another replicate"},
      {"sample,fastq_1,fastq_2\nx,a.fq,\nx,b.fq,c.fq\n", "only one of the rows is paired"},
      {"sample,reads\nx,\ny,a.fq\n,b.fq\n", "2 rows have faults\n  line 2: "},
  };
  for (const auto& [sheet, message] : cases) EXPECT_THAT(digest(sheet), HasSubstr(message));
  EXPECT_FALSE(fs::exists("out"));
}

TEST_F(Samples, NoRowOrFileIsLeftOutWithoutAWarning) {
  for (const char* name : {"x_R1.fq", "x_R2.fq", "seconds"}) folder.write(name, "");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"sample,reads,pair2\nx,a.fq,b.fq\ny,c.fq,d.fq\n",
       "2 file(s) in column 3, 'pair2', from line 2"},
      {"sample,reads,\nx,a.fq,seconds\n", "in column 3, ''"},
      {"sample,reads,reads2,reads3\nx,a.fq,b.fq,/gone/c.FASTQ.gz\n", "'reads3'"},
      {"name;fastq\nx;a.fq\nsample,reads\ny,b.fq\n", "above the header, from line 2"},
      {"sample,reads,note\nx,a.fq,\"\ny,b.fq,\"\n", "quotes that span lines, from line 2"},
      {"note,sample,reads\n\",x,a.fq\n\",y,b.fq", "quotes that span lines, from line 2"},
      {"sample,reads\n\",a.fq\n\",b.fq\n", "quotes that span lines"},
      {"sample,reads,reads2\n#sample,reads2,reads\nx,a.fq,b.fq\n", "start with '#', from line 2"},
      {"sample,fastq_1\nx,x_R1.fq\nx,x_R2.fq\n", "named like second mates"},
  };
  for (const auto& [sheet, message] : cases) EXPECT_THAT(warnings(sheet), HasSubstr(message));
  EXPECT_EQ(warnings("Run 5, v1.2\nsample,reads,reads2,note\na.fq,x_R1.fq,x_R2.fq,\"a,\nb\"\n"),
            "");
}

// A check that compared each row with all before it would outlast the test's time limit.
TEST_F(Samples, ASampleMayHaveVeryManyRows) {
  constexpr std::size_t kRows = 60'000;
  std::string sheet = "sample,fastq_1\n";
  for (std::size_t i = 0; i < 300; ++i) {
    fs::create_directory_symlink(".", std::to_string(i));
  }
  for (std::size_t i = 0; i < kRows; ++i) {
    sheet += "x," + std::to_string(i / 300) + '/' + std::to_string(i % 300) + "/a.fq\n";
  }
  EXPECT_EQ(plan(sheet).at(0).options.input.reads.size(), kRows);
}

TEST_F(Samples, ReadGroupsAreNamedAfterTheSample) {
  const std::string sheet = "sample,reads\nx,a.fq\nb,b.fq\n";
  const auto fields = [&](std::size_t i) { return plan(sheet).at(i).options.output.read_group; };
  EXPECT_THAT(fields(0), IsEmpty());
  options.output.standard_sam = true;
  EXPECT_THAT(fields(0), ElementsAre("ID:x", "SM:x"));
  EXPECT_THAT(fields(1), IsEmpty());  // its file's name gives the same
  EXPECT_EQ(warnings(sheet), "");
  options.output.read_group = {"LB:l\tID:run7"};
  EXPECT_THAT(fields(1), ElementsAre("LB:l\tID:run7", "SM:b"));
  EXPECT_THAT(warnings(sheet), HasSubstr("the same ID"));
  options.output.read_group = {"SM:mouse"};
  EXPECT_THAT(fields(1), ElementsAre("ID:b", "SM:mouse"));
  EXPECT_THAT(warnings(sheet), HasSubstr("the same SM"));
  options.output.standard_sam = false;
  options.output.format = OutputFormat::kBam;
  options.output.read_group = {"LB:l"};
  EXPECT_THAT(fields(0), ElementsAre("ID:x", "LB:l"));
}

TEST_F(Samples, OutputsAreNamedAfterTheSample) {
  options.output.unaligned_path = "un.fq";
  options.output.over_limit_path = "/dev/null";
  const OutputOptions output = plan("sample,reads\nx,a.fq\n").at(0).options.output;
  EXPECT_EQ(output.path, "out/x.sam");
  EXPECT_EQ(output.unaligned_path, "out/x.un.fq");
  EXPECT_EQ(output.over_limit_path, "/dev/null");
  EXPECT_EQ(output.aligned_path, "");
  options.output.format = OutputFormat::kBam;
  EXPECT_EQ(plan("sample,reads\nx,a.fq\n").at(0).options.output.path, "out/x.bam");
  options.output.format = OutputFormat::kNative;
  EXPECT_EQ(plan("sample,reads\nx,a.fq\n").at(0).options.output.path, "out/x.map");
}

TEST_F(Samples, NoOutputReplacesAnInputOrAnotherOutput) {
  options.output.unaligned_path = "../un.fq";
  EXPECT_THAT(digest("sample,reads\nx,a.fq\n"), HasSubstr("--un takes a name without a folder"));
  options.output.unaligned_path = "un.sam";
  EXPECT_THAT(digest("sample,reads\nx,a.fq\nx.un,b.fq\n"), HasSubstr("out/x.un.sam"));
  options.output.unaligned_path = "fq";
  options.samples.out_dir = ".";
  EXPECT_THAT(digest("sample,reads\nb,a.fq\nx,b.fq\n"), HasSubstr("./b.fq"));
}

TEST_F(Samples, ABadSampleLeavesTheRestAndItsEarlierResult) {
  folder.write("out/b.sam", "earlier");
  during_alignment = [](const RunOptions& sample) {
    if (sample.input.reads[0] == "b.fq") throw OutputError("disk full");
    if (sample.input.reads[0] == "c.fq") throw InputError("bad read");
  };
  EXPECT_THAT(run("abcd"), ElementsAre("a", "b", "c", "d"));
  EXPECT_EQ(outcome.status, ExitStatus::kOutputFailure);
  EXPECT_EQ(outcome.total.reads, 8U);
  EXPECT_EQ(folder.read("out/b.sam"), "earlier");
  EXPECT_FALSE(fs::exists("out/b.log"));
  EXPECT_EQ(folder.read("out/d.log"),
            "# reads processed: 4\n# reads with at least one alignment: 3 (75.00%)\n"
            "# reads that failed to align: 1 (25.00%)\nReported 3 alignments\n");
  options.samples.resume = true;
  EXPECT_THAT(run("abcd"), ElementsAre("b", "c"));
}

TEST_F(Samples, AGpuFaultStopsAll) {
  during_alignment = [](const RunOptions&) { throw GpuError("illegal address"); };
  EXPECT_THAT(run("abc"), ElementsAre("a"));
  EXPECT_EQ(outcome.status, ExitStatus::kGpuFault);
}

TEST_F(Samples, SamplesOverlapAndShareTheThreads) {
  options.threads = 16;
  for (const auto& [names, expected] : std::vector<std::pair<std::string, std::vector<unsigned>>>{
           {"a", {16}}, {"ab", {8, 8}}, {"abcde", {3, 3, 3, 3, 4}}}) {
    std::latch all_running(static_cast<std::ptrdiff_t>(names.size()));
    std::vector<unsigned> shares(names.size());
    during_alignment = [&](const RunOptions& sample) {
      shares[sample.input.reads[0][0] - 'a'] = sample.threads;
      all_running.arrive_and_wait();
    };
    run(names);
    std::sort(shares.begin(), shares.end());
    EXPECT_EQ(shares, expected);
  }
}

TEST_F(Samples, ResumeRedoesWhatChanged) {
  run("abcdefg");
  EXPECT_THAT(run("ab"), ElementsAre("a", "b"));
  options.samples.resume = true;
  options.threads = 7;
  options.device.kind = DeviceOptions::Kind::kCpu;
  EXPECT_THAT(run("abcdefg"), IsEmpty());

  fs::last_write_time("a.fq", fs::last_write_time("a.fq") - std::chrono::seconds(5));
  folder.write("b.fq", "more reads");
  fs::remove("out/c.sam");
  fs::resize_file("out/d.sam", 3);
  fs::remove("out/e.log");
  fs::resize_file("out/.gpualign/f.done", fs::file_size("out/.gpualign/f.done") - 1);
  EXPECT_THAT(run("abcdefgh"), UnorderedElementsAre("a", "b", "c", "d", "e", "f", "h"));

  for (const auto& change : std::vector<std::function<void()>>{
           [&] { folder.write("index.1.ebwt", "another index"); },
           [&] { options.search.best = true; },
           [&] { options.input.trim3 = 1; },
           [&] { options.output.read_group = {"ID:x"}; },
           [&] { options.output.unaligned_path = "un.fq"; },
       }) {
    change();
    EXPECT_THAT(run("a"), ElementsAre("a"));
    EXPECT_THAT(run("a"), IsEmpty());
  }
}

TEST_F(Samples, ResumeTrustsNeitherAPipeNorAFileThatGrewMeanwhile) {
  options.samples.resume = true;
  fs::remove("a.fq");
  ASSERT_EQ(mkfifo("a.fq", 0600), 0);
  during_alignment = [&](const RunOptions& sample) {
    if (sample.input.reads[0] == "b.fq") folder.write("b.fq", "more reads");
  };
  run("abc");
  EXPECT_THAT(run("abc"), ElementsAre("a", "b"));
}

TEST_F(Samples, ResumeSeesAReplacementWithTheSameSizeAndTime) {
  options.samples.resume = true;
  run("ab");
  replace_unnoticeably("a.fq");
  EXPECT_THAT(run("ab"), ElementsAre("a"));
  replace_unnoticeably("index.1.ebwt");
  EXPECT_THAT(run("ab"), ElementsAre("a", "b"));
}

TEST_F(Samples, ResumeKeepsNothingFromAnIndexThatWasReplacedDuringTheRun) {
  options.samples.resume = true;
  during_alignment = [&](const RunOptions& sample) {
    if (sample.input.reads[0] == "a.fq") replace_unnoticeably("index.1.ebwt");
  };
  EXPECT_THAT(stderr_of([&] { run("ab"); }), HasSubstr("the index changed"));
  EXPECT_THAT(run("b"), ElementsAre("b"));
}

TEST_F(Samples, FilesReachTheDiskBeforeTheirRecordIsWritten) {
  options.output.unaligned_path = "un.fq";
  during_alignment = [&](const RunOptions&) { folder.write("out/a.un.fq", "reads"); };
  std::vector<std::string> synced;
  on_fsync = [&](int descriptor) {
    EXPECT_EQ(folder.read("out/.gpualign/a.done"), "");
    synced.push_back(fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor)).filename());
    return 0;
  };
  run("a");
  EXPECT_THAT(synced, ElementsAre("a.sam", "a.un.fq", "a.log", "out"));

  on_fsync = [](int) {
    errno = EIO;
    return -1;
  };
  run("a");
  EXPECT_EQ(outcome.status, ExitStatus::kOutputFailure);
  EXPECT_EQ(folder.read("out/.gpualign/a.done"), "");
}

TEST_F(Samples, TheRunEndsWithATableOfAllSamples) {
  options.samples.resume = true;
  run("a");
  during_alignment = [](const RunOptions& sample) {
    if (sample.input.reads[0] == "c.fq") throw InputError("bad read");
  };
  EXPECT_THAT(stderr_of([&] { run("abc"); }),
              ::testing::EndsWith("# sample        reads  aligned\n"
                                  "# a                 4   75.00%  finished earlier\n"
                                  "# b                 4   75.00%\n"
                                  "# c                 -        -  failed\n"
                                  "# samples: 1 aligned, 1 finished earlier, 1 failed\n"));
  options.quiet = true;
  EXPECT_EQ(stderr_of([&] { run("abd"); }), "");
}

TEST_F(Samples, TwoJobsAlignASharedSampleOnce) {
  options.samples.resume = true;
  const std::vector<Sample> samples = plan("sample,reads\na,a.fq\nb,b.fq\nc,c.fq\n");
  during_alignment = [](const RunOptions&) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  std::vector<std::string> theirs;
  SamplesOutcome their_outcome;
  std::thread other_job([&] { theirs = run(samples, their_outcome); });
  std::vector<std::string> all = run(samples, outcome);
  other_job.join();
  all.insert(all.end(), theirs.begin(), theirs.end());
  EXPECT_THAT(all, UnorderedElementsAre("a", "b", "c"));
}

TEST_F(Samples, ARecordOfRelease1StillResumes) {
  folder.write("out/a.sam", "alignments");
  folder.write("out/a.log", "");
  const std::array<timespec, 2> times = {{{7, 5}, {7, 5}}};
  for (const char* file : {"index.1.ebwt", "a.fq", "out/a.sam", "out/a.log"}) {
    ASSERT_EQ(utimensat(AT_FDCWD, file, times.data(), 0), 0);
  }
  const std::string here = fs::current_path();
  folder.write(
      "out/.gpualign/a.done",
      "gpualign-sample-record 1\nprogram 1.0.0\n"
      "option read-format 0\noption quality-scale 0\noption integer-quals 0\n"
      "option window-length 0\noption window-step 0\noption trim5 0\noption trim3 0\n"
      "option skip 0\noption upto 18446744073709551615\noption seeded 1\noption mismatches 2\n"
      "option seedlen 28\noption maqerr 70\noption round-qualities 1\noption maxbts default\n"
      "option tryhard 0\noption best 0\noption strata 0\noption forward-strand 1\n"
      "option reverse-strand 1\noption report-limit 1\noption hit-limit 4294967295\n"
      "option sample-over-limit 0\noption seed 0\noption minins 0\noption maxins 250\n"
      "option orientation 0\noption allow-contain 0\noption pairtries 100\n"
      "option output-format 1\noption compression-level -1\noption al \noption un \n"
      "option max \noption refidx 0\noption fullref 0\noption offbase 0\noption suppress 0\n"
      "option sam-header 1\noption sam-sequence-lines 1\noption sam-full-read-names 0\n"
      "option sam-unaligned 1\noption standard-sam 0\noption mapq 255\n"
      "index 5 7.000000005 " +
          here + "/index.1.ebwt\nreads 5 7.000000005 " + here +
          "/a.fq\noutput 10 7.000000005 a.sam\noutput 0 7.000000005 a.log\nend\n");
  options.samples.resume = true;
  EXPECT_THAT(run("a"), IsEmpty());
  folder.write("a.fq", "other");
  EXPECT_THAT(run("a"), ElementsAre("a"));
}

// Records outlive the program that wrote them: a change here needs a new version number.
TEST_F(Samples, TheRecordHasItsDocumentedFormat) {
  run("a");
  std::string pattern =
      "gpualign-sample-record 2\nprogram [0-9.]+\n(option [-a-z0-9]+ [^\n]*\n){44}";
  for (const char* line : {"index 5 T T /.*/index.1.ebwt", "reads 5 T T /.*/a.fq",
                           "output 10 T a.sam", "output 132 T a.log", "end"}) {
    pattern += line + "\n"s;
  }
  for (std::size_t at = 0; (at = pattern.find('T', at)) != std::string::npos;) {
    pattern.replace(at, 1, "[0-9]+\\.[0-9]{9}");
  }
  EXPECT_THAT(folder.read("out/.gpualign/a.done"), ::testing::MatchesRegex(pattern));
}

}  // namespace
}  // namespace gpualign
