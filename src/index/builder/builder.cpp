#include "index/builder/builder.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <future>
#include <map>
#include <system_error>
#include <utility>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "cuda/runtime/devices.hpp"
#include "index/builder/index_writer.hpp"
#include "index/fasta/parser.hpp"
#include "index/file_parts.hpp"
#include "index/index_files.hpp"
#include "io/byte_source.hpp"
#include "io/file_roles.hpp"
#include "io/output_file.hpp"

namespace gpualign::build {
namespace {

// bowtie-build applies this limit to the input files' size on disk.
constexpr std::uint64_t kSmallIndexLimit = (std::uint64_t{1} << 32) - 200;
// The CPU sorts this many bases in about the time that CUDA takes to start.
constexpr std::uint64_t kLeastGpuBases = 6'000'000;

enum Direction : unsigned { kForward, kMirror };

// Pipes count as empty.
std::uint64_t stored_bytes(const BuildOptions& options) {
  if (options.inputs_are_sequences) return 0;
  std::uint64_t total = 0;
  for (const std::string& path : options.inputs) {
    std::error_code unknown;
    const std::uint64_t size = std::filesystem::file_size(path, unknown);
    if (!unknown) total += size;
  }
  return total;
}

// Both kinds of index count, since the reference's size has yet to choose one.
void check_paths(const BuildOptions& options) {
  FileRoles roles;
  if (!options.inputs_are_sequences) {
    for (const std::string& path : options.inputs) roles.add_input("the reference", path);
  }
  for (const bool large : {false, true}) {
    for (const char* part : kIndexParts) {
      roles.add_output(
          "the index file",
          IndexLocation{options.prefix, {.large = large, .bowtie2 = options.bowtie2}}.path(part));
    }
  }
  if (!options.stats_path.empty()) roles.add_output("--stats", options.stats_path);
}

bool is_file(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::is_regular_file(path, unknown);
}

// Bowtie 1 reverses each fragment in its place, and Bowtie 2 the whole text.
PackedText mirror_text(const fasta::Reference& reference, bool whole) {
  PackedText mirror;
  mirror.reserve(reference.text.size());
  if (whole) {
    mirror.append_reversed(reference.text, 0, reference.text.size());
  } else {
    for (const Stretch& stretch : reference.stretches) {
      mirror.append_reversed(reference.text, mirror.size(), stretch.bases);
    }
  }
  mirror.seal();
  return mirror;
}

class Build {
 public:
  Build(const BuildOptions& options, const Host& host, Console& console)
      : options_(options),
        host_(host),
        console_(console),
        input_bytes_(stored_bytes(options)),
        overlap_(options.threads > 1 ? std::launch::async : std::launch::deferred) {}

  BuildStats run() {
    // The files' names depend on the reference's size, but a bad folder should be told at once.
    static_cast<void>(
        OutputFile(IndexLocation{options_.prefix, {.bowtie2 = options_.bowtie2}}.path("1")));
    check_paths(options_);
    if (options_.prefix.ends_with('/')) {
      console_.warn("the prefix is a folder, so the index's files will be hidden ones; try " +
                    options_.prefix + "genome");
    }
    start_gpu();
    read_reference();
    open_files();
    std::future<void> text_files = std::async(overlap_, [&] { write_text_files(); });
    if (options_.write_bwt) write_directions();
    text_files.get();
    commit_files();
    warn_of_other_indexes();
    stats_.threads = options_.threads;
    stats_.total_seconds = clock_.seconds();
    console_.note(fmt::format("wrote {} (bases: {}, sequences: {})", location_.path("*"),
                              stats_.bases, stats_.sequences));
    return stats_;
  }

 private:
  [[nodiscard]] bool chooses_device() const {
    return options_.device.kind == DeviceOptions::Kind::kAuto;
  }

  // CUDA starts while the reference is read, if that is sure to be worth it.
  void start_gpu() {
    if (!options_.write_bwt || options_.device.kind == DeviceOptions::Kind::kCpu) return;
    const bool early = !chooses_device() || input_bytes_ >= kLeastGpuBases;
    gpu_ = std::async(early ? overlap_ : std::launch::deferred, host_.open_gpu, options_.device);
  }

  // Null: use the CPU.
  std::unique_ptr<GpuSorter> take_gpu() {
    if (!gpu_.valid() || (chooses_device() && stats_.bases < kLeastGpuBases)) return nullptr;
    try {
      return gpu_.get();
    } catch (const MemoryError& error) {
      note_cpu(error);
    } catch (const NoGpuError& error) {
      if (!chooses_device()) throw;
      note_cpu(error);
    }
    return nullptr;
  }

  void note_cpu(const Error& cause) {
    console_.note(std::string("sorting on the CPU: ") + cause.what());
  }

  void read_reference() {
    const Stopwatch stage;
    fasta::Parser parser({.gaps_to_a = options_.gaps_to_a,
                          .keeps_baseless = options_.bowtie2,
                          .threads = options_.threads,
                          .expected_bases = std::min(input_bytes_, host_.memory_bytes),
                          .on_progress = [&](std::uint64_t bases) {
                            console_.progress(fmt::format("reading: {} Mbp", bases / 1'000'000));
                          }});
    if (options_.inputs_are_sequences) {
      std::string text;
      for (std::size_t i = 0; i < options_.inputs.size(); ++i) {
        text += fmt::format(">{}\n{}\n", i, options_.inputs[i]);
      }
      parser.add_text("the sequences of -c", text);
    } else {
      for (const std::string& path : options_.inputs) {
        const auto source = open_byte_source(path, options_.threads);
        parser.add_file(input_label(path), *source);
        for (const std::string& warning : source->warnings()) console_.warn(warning);
      }
    }
    reference_ = parser.finish();
    for (const std::string& warning : reference_.warnings) console_.warn(warning);
    stats_.bases = reference_.text.size();
    stats_.sequences = reference_.sequences.size();
    stats_.fragments = reference_.fragments.size();
    stats_.read_seconds = stage.seconds();
  }

  void open_files() {
    stats_.large_index =
        options_.large_index || std::max(input_bytes_, stats_.bases) > kSmallIndexLimit;
    location_ = {options_.prefix, {.large = stats_.large_index, .bowtie2 = options_.bowtie2}};
    shape_ = {location_.layout.word_bytes(), options_.offset_rate, options_.ftab_bases,
              options_.bowtie2};
    const bool earlier_text = is_file(location_.path("3")) || is_file(location_.path("4"));
    if (earlier_text && !options_.write_text) {
      console_.warn("despite --noref, the earlier " + location_.path("[34]") +
                    " are written anew, so that they fit the new index");
    }
    const bool write_text = options_.write_text || earlier_text;
    for (const std::string part : kIndexParts) {
      const bool wanted = part == "3" || part == "4" ? write_text : options_.write_bwt;
      if (wanted) files_.emplace(part, OutputFile(location_.path(part)));
    }
  }

  void write_text_files() {
    if (!files_.contains("3")) return;
    const Stopwatch stage;
    write_stretches(files_.at("3"), reference_, shape_);
    write_text(files_.at("4"), reference_.text);
    files_.at("3").finish();
    files_.at("4").finish();
    stats_.write_text_seconds = stage.seconds();
  }

  // Each direction is written while the next is sorted.
  void write_directions() {
    const std::shared_future<PackedText> mirror =
        std::async(overlap_, mirror_text, std::cref(reference_), options_.bowtie2);
    const auto text_of = [&](unsigned direction) -> const PackedText& {
      return direction == kForward ? reference_.text : mirror.get();
    };
    std::vector<std::future<void>> writing;
    stats_.device.name = "cpu";
    unsigned next = kForward;
    if (const std::unique_ptr<GpuSorter> gpu = take_gpu()) {
      console_.note("sorting on " + gpu->stats().name);
      try {
        for (; next <= kMirror; ++next) {
          const PackedText& text = text_of(next);
          auto write = [this, next, &text, sorted = sort_on_gpu(*gpu, next, text)]() mutable {
            write_direction(next, text, std::move(sorted));
          };
          writing.push_back(std::async(overlap_, std::move(write)));
        }
      } catch (const MemoryError& error) {
        note_cpu(error);
      }
      stats_.device = gpu->stats();
    }
    if (next <= kMirror) sort_on_cpu(next, text_of);
    console_.progress("writing");
    for (std::future<void>& direction : writing) direction.get();
  }

  Transform sort_on_gpu(GpuSorter& gpu, unsigned direction, const PackedText& text) {
    const Stopwatch stage;
    SortObserver observer;
    observer.on_progress = [&](double fraction) {
      console_.progress(fmt::format("sorting: {}%", static_cast<int>(50 * (direction + fraction))));
    };
    observer.on_short_memory = [&] {
      if (!std::exchange(told_of_pieces_, true)) {
        console_.note("GPU memory is short: sorting in smaller pieces");
      }
    };
    Transform transform = gpu.transform(text, shape_, observer);
    stats_.directions[direction] = {"gpu", stage.seconds()};
    return transform;
  }

  // Sorts and writes the directions from `first` on, both at once if memory allows.
  void sort_on_cpu(unsigned first, const std::function<const PackedText&(unsigned)>& text_of) {
    const std::uint64_t texts = stats_.bases / 2;
    const std::uint64_t each = cpu_transform_bytes(stats_.bases, shape_);
    if (texts + each > host_.memory_bytes) {
      throw MemoryError("sorting on the CPU needs " + format_bytes(texts + each) +
                        " of memory, and the limit is " + format_bytes(host_.memory_bytes));
    }
    const unsigned count = kMirror + 1 - first;
    // Other processes need some of the memory too.
    const bool ample = texts + 2 * each < host_.memory_bytes / 4 * 3;
    const unsigned at_once = ample ? std::min(count, options_.threads) : 1;
    console_.progress("sorting on the CPU");
    parallel_for(count, at_once, [&](std::size_t i) {
      const Stopwatch stage;
      const PackedText& text = text_of(first + i);
      Transform transform = transform_on_cpu(text, shape_, options_.threads / at_once);
      stats_.directions[first + i] = {"cpu", stage.seconds()};
      write_direction(first + i, text, std::move(transform));
    });
  }

  void write_direction(unsigned direction, const PackedText& text, Transform&& sorted) {
    const Stopwatch stage;
    const Transform transform = std::move(sorted);  // freed as soon as it is written
    const std::string part = direction == kForward ? "" : "rev.";
    parallel_for(2, options_.threads, [&](std::size_t i) {
      OutputFile& file = files_.at(part + std::to_string(i + 1));
      if (i == 0) {
        write_bwt_file(file, reference_, text, transform, shape_, direction == kMirror,
                       options_.threads);
      } else {
        write_samples(file, transform);
      }
      file.finish();
    });
    stats_.directions[direction].write_seconds = stage.seconds();
  }

  // Files can only be replaced one by one. The first that a reader opens is emptied before the
  // others change and filled after them, so a mixture of two builds never opens.
  void commit_files() {
    const std::string first = options_.write_bwt ? "1" : "3";
    if (is_file(location_.path(first))) OutputFile(location_.path(first)).commit();
    for (auto& [part, file] : files_) {
      if (part != first) file.commit();
    }
    files_.at(first).commit();
  }

  void warn_of_other_indexes() {
    bool preferred = true;
    for (const IndexLayout& layout : kIndexLayouts) {
      const std::string other = IndexLocation{options_.prefix, layout}.path("1");
      const bool same = other == location_.path("1");
      preferred = preferred && !same;
      if (options_.bowtie2 && !layout.bowtie2) continue;  // its aligner takes no other kind
      if (!is_file(other) || (same && options_.write_bwt)) continue;
      if (!options_.write_bwt) {
        console_.warn("--justref leaves the earlier " + other +
                      "; build the whole index if that is of another reference");
      } else if (preferred) {
        console_.warn("aligners will prefer the older " + other +
                      (layout.large == stats_.large_index ? "" : " unless given --large-index") +
                      "; remove that index, or choose another prefix");
      } else if (!stats_.large_index) {
        console_.warn("--large-index will still find the older " + other);
      }
    }
  }

  const BuildOptions& options_;
  const Host& host_;
  Console& console_;
  Stopwatch clock_;
  std::uint64_t input_bytes_;
  std::launch overlap_;
  std::future<std::unique_ptr<GpuSorter>> gpu_;
  fasta::Reference reference_;
  IndexLocation location_;
  IndexShape shape_;
  std::map<std::string, OutputFile> files_;  // by part: "1", "rev.2"
  bool told_of_pieces_ = false;
  BuildStats stats_;
};

}  // namespace

BuildStats build_index(const BuildOptions& options, const Host& host, Console& console) {
  return Build(options, host, console).run();
}

}  // namespace gpualign::build
