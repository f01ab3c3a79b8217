#include "gpualign/samples.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <latch>
#include <mutex>
#include <thread>

#include "gpualign/output_file.hpp"
#include "support/scratch_folder.hpp"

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
  ~Samples() override { fs::current_path(start); }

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

  // Gives the names of the samples that were started.
  std::vector<std::string> run(const std::string& names) {
    std::string sheet = "sample,reads\n";
    for (const char name : names) sheet += name + ","s + name + ".fq\n";
    return run(plan(sheet), outcome);
  }

  std::vector<std::string> run(const std::vector<Sample>& samples, SamplesOutcome& result) const {
    std::mutex mutex;
    std::vector<std::string> started;
    create_out_dir(options);
    result = run_samples(options, samples, {"index.1.ebwt"}, [&](const AlignOptions& sample) {
      {
        const std::lock_guard lock(mutex);
        started.push_back(fs::path(sample.output.path).stem());
      }
      OutputFile output(sample.output.path);
      output.write("alignments");
      during_alignment(sample);
      output.commit();
      RunResult counted;
      counted.counts = {.reads = 4, .unaligned = 1, .single_alignments = 3};
      return counted;
    });
    return started;
  }

  const fs::path start = fs::current_path();
  testing::ScratchFolder folder;
  AlignOptions options;
  SamplesOutcome outcome;
  std::function<void(const AlignOptions&)> during_alignment = [](const AlignOptions&) {};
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

TEST_F(Samples, OutputsAreNamedAfterTheSample) {
  options.output.unaligned_path = "un.fq";
  options.output.over_limit_path = "/dev/null";
  options.output.command_line = "gpualign --resume --samples sheet --resume";
  const OutputOptions output = plan("sample,reads\nx,a.fq\n").at(0).options.output;
  EXPECT_EQ(output.path, "out/x.sam");
  EXPECT_EQ(output.unaligned_path, "out/x.un.fq");
  EXPECT_EQ(output.over_limit_path, "/dev/null");
  EXPECT_EQ(output.aligned_path, "");
  EXPECT_EQ(output.command_line, "gpualign --samples sheet");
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
  during_alignment = [](const AlignOptions& sample) {
    if (sample.input.reads[0] == "b.fq") throw OutputError("disk full");
    if (sample.input.reads[0] == "c.fq") throw InputError("bad read");
  };
  EXPECT_THAT(run("abcd"), ElementsAre("a", "b", "c", "d"));
  EXPECT_EQ(outcome.status, ExitStatus::kOutputFailure);
  EXPECT_EQ(outcome.total.counts.reads, 8U);
  EXPECT_EQ(folder.read("out/b.sam"), "earlier");
  EXPECT_FALSE(fs::exists("out/b.log"));
  EXPECT_EQ(folder.read("out/d.log"),
            "# reads processed: 4\n# reads with at least one alignment: 3 (75.00%)\n"
            "# reads that failed to align: 1 (25.00%)\nReported 3 alignments\n");
  options.samples.resume = true;
  EXPECT_THAT(run("abcd"), ElementsAre("b", "c"));
}

TEST_F(Samples, AGpuFaultStopsAll) {
  during_alignment = [](const AlignOptions&) { throw GpuError("illegal address"); };
  EXPECT_THAT(run("abc"), ElementsAre("a"));
  EXPECT_EQ(outcome.status, ExitStatus::kGpuFault);
}

TEST_F(Samples, SamplesOverlapAndShareTheThreads) {
  options.threads = 16;
  for (const auto& [names, expected] : std::vector<std::pair<std::string, std::vector<unsigned>>>{
           {"a", {16}}, {"ab", {8, 8}}, {"abcde", {3, 3, 3, 3, 4}}}) {
    std::latch all_running(static_cast<std::ptrdiff_t>(names.size()));
    std::vector<unsigned> shares(names.size());
    during_alignment = [&](const AlignOptions& sample) {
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
  during_alignment = [&](const AlignOptions& sample) {
    if (sample.input.reads[0] == "b.fq") folder.write("b.fq", "more reads");
  };
  run("abc");
  EXPECT_THAT(run("abc"), ElementsAre("a", "b"));
}

TEST_F(Samples, TwoJobsAlignASharedSampleOnce) {
  options.samples.resume = true;
  const std::vector<Sample> samples = plan("sample,reads\na,a.fq\nb,b.fq\nc,c.fq\n");
  during_alignment = [](const AlignOptions&) {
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

// Records outlive the program that wrote them: a change here needs a new version number.
TEST_F(Samples, TheRecordHasItsDocumentedFormat) {
  run("a");
  std::string pattern =
      "gpualign-sample-record 1\nprogram [0-9.]+\n(option [-a-z0-9]+ [^\n]*\n){44}";
  for (const char* line : {"index 5 T /.*/index.1.ebwt", "reads 5 T /.*/a.fq", "output 10 T a.sam",
                           "output 132 T a.log", "end"}) {
    pattern += line + "\n"s;
  }
  for (std::size_t at = 0; (at = pattern.find('T', at)) != std::string::npos;) {
    pattern.replace(at, 1, "[0-9]+\\.[0-9]{9}");
  }
  EXPECT_THAT(folder.read("out/.gpualign/a.done"), ::testing::MatchesRegex(pattern));
}

}  // namespace
}  // namespace gpualign
