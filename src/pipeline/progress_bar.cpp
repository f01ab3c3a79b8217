#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "pipeline/progress_bar.hpp"

namespace gpualign {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr int kBarColumns = 12;  // a line that wraps cannot be redrawn

std::string time_left(double seconds) {
  const auto whole = static_cast<unsigned>(std::ceil(std::min(seconds, 1e6)));
  return fmt::format(", {}:{:02}:{:02} left", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

std::optional<double> share_done(const InputOptions& input, std::uint64_t reads_done,
                                 std::uint64_t reads_taken, std::optional<double> share_read) {
  if (!share_read && input.up_to == InputOptions().up_to) return std::nullopt;
  auto wanted = static_cast<double>(input.up_to);
  if (share_read && *share_read > 0) {
    const auto skipped = static_cast<double>(input.skip);
    wanted = std::min(wanted, (skipped + static_cast<double>(reads_taken)) / *share_read - skipped);
  }
  return std::min(static_cast<double>(reads_done) / std::max(wanted, 1.0), 1.0);
}

ProgressBar::ProgressBar(bool enabled) : enabled_(enabled && isatty(STDERR_FILENO) == 1) {}

void ProgressBar::erase() {
  if (drawn_at_seconds_) std::fputs("\r\x1b[K", stderr);
  drawn_at_seconds_.reset();
}

void ProgressBar::update(std::uint64_t reads, std::optional<double> share,
                         const std::string& label) {
  if (!enabled_) return;
  const double now = stopwatch_.seconds();
  if (drawn_at_seconds_ && now < *drawn_at_seconds_ + kRedrawSeconds) return;
  drawn_at_seconds_ = now;

  std::string bar;
  std::string left;
  if (share) {
    const double done = std::clamp(*share, 0.0, 1.0);
    bar.assign(static_cast<std::size_t>(done * kBarColumns), '=').resize(kBarColumns, ' ');
    bar = fmt::format("[{}] {}%  ", bar, static_cast<int>(done * 100));
    if (first_share_ && done > *first_share_) {
      left = time_left((now - first_seconds_) * (1 - done) / (done - *first_share_));
    } else if (reads > 0) {
      first_share_ = done;
      first_seconds_ = now;
    }
  }
  const double millions = static_cast<double>(reads) / 1e6;
  std::fprintf(stderr, "\r%s%s%.1f M reads, %.2f M/s%s\x1b[K", bar.c_str(), label.c_str(), millions,
               millions / std::max(now, kRedrawSeconds), left.c_str());
}

}  // namespace gpualign
