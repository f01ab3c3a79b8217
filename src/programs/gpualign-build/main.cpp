// gpualign-build: makes a Bowtie index from FASTA.
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "base/error.hpp"
#include "base/system.hpp"
#include "index/builder/builder.hpp"
#include "io/output_file.hpp"

int main(int argc, char** argv) {
  using namespace gpualign;
  return run_program("gpualign-build", [&] {
    // Otherwise CUDA loads each of CUB's kernels within its first launch, which is timed.
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    install_signal_cleanup();
    const std::optional<build::BuildOptions> options = build::parse_build_options(argc, argv);
    if (!options) return 0;
    std::optional<OutputFile> stats_file;
    if (!options->stats_path.empty()) stats_file.emplace(options->stats_path);
    build::Console console(stderr, options->quiet);
    const build::BuildStats stats =
        build::build_index(*options, {usable_memory_bytes(), build::open_gpu_sorter}, console);
    if (stats_file) {
      stats_file->write(build::stats_json(stats));
      stats_file->commit();
    }
    return 0;
  });
}
