#include "programs/gpualign-simulate/block_writer.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "base/system.hpp"
#include "io/output_file.hpp"
#include "programs/gpualign-simulate/gzip_member.hpp"

namespace gpualign::simulate {
namespace {

// Lets the holders of the numbers 0, 1, 2, ... through, one at a time.
class Turnstile {
 public:
  // False if the run was abandoned.
  [[nodiscard]] bool wait_for(std::size_t number) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return turn_ == number || abandoned_; });
    return !abandoned_;
  }
  void pass() {
    const std::lock_guard lock(mutex_);
    ++turn_;
    changed_.notify_all();
  }
  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t turn_ = 0;
  bool abandoned_ = false;
};

}  // namespace

void write_blocks(const std::vector<std::string>& paths, std::size_t block_count, unsigned threads,
                  const BlockMaker& make_block, int gzip_level) {
  std::vector<OutputFile> outputs(paths.begin(), paths.end());
  std::vector<std::optional<GzipMember>> members(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (paths[i].ends_with(".gz")) members[i].emplace(outputs[i]);
  }
  std::atomic<std::size_t> next_block = 0;
  Turnstile turnstile;
  parallel_for(threads, threads, [&](std::size_t) {
    try {
      std::vector<ByteBuffer> texts(paths.size());
      std::vector<DeflatedBlock> deflated(paths.size());
      for (std::size_t block = next_block++; block < block_count; block = next_block++) {
        make_block(block, texts);
        for (std::size_t i = 0; i < texts.size(); ++i) {
          if (members[i]) deflated[i] = deflate_block(texts[i].view(), gzip_level);
        }
        if (!turnstile.wait_for(block)) return;
        // Side by side: one program may read both outputs from pipes, which hold less than a block.
        parallel_for(texts.size(), texts.size(), [&](std::size_t i) {
          if (auto& member = members[i]) {
            member->append(deflated[i]);
          } else {
            outputs[i].write(texts[i].view());
          }
          texts[i].clear();
        });
        turnstile.pass();
      }
    } catch (...) {
      turnstile.abandon();
      throw;
    }
  });
  for (auto& member : members) {
    if (member) member->finish();
  }
  for (OutputFile& output : outputs) output.finish();
  for (OutputFile& output : outputs) output.commit();
}

}  // namespace gpualign::simulate
