#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "gpualign/report.hpp"

namespace gpualign {
namespace {

constexpr double kRedrawSeconds = 0.1;
constexpr int kBarColumns = 24;

}  // namespace

ProgressBar::ProgressBar(bool enabled) : enabled_(enabled && isatty(STDERR_FILENO) == 1) {}

ProgressBar::~ProgressBar() {
  if (drawn_at_seconds_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::update(std::uint64_t reads, std::optional<double> fraction) {
  if (!enabled_) return;
  const std::lock_guard lock(mutex_);
  const double now = stopwatch_.seconds();
  if (drawn_at_seconds_ && now < *drawn_at_seconds_ + kRedrawSeconds) return;
  drawn_at_seconds_ = now;

  std::string bar;
  if (fraction && *fraction >= 0) {
    const double done = std::min(*fraction, 1.0);
    bar.assign(static_cast<std::size_t>(done * kBarColumns), '=').resize(kBarColumns, ' ');
    bar = "[" + bar + "] " + std::to_string(static_cast<int>(done * 100)) + "%  ";
  }
  const double millions = static_cast<double>(reads) / 1e6;
  std::fprintf(stderr, "\r%s%.1f M reads, %.2f M/s\x1b[K", bar.c_str(), millions,
               millions / std::max(now, kRedrawSeconds));
}

}  // namespace gpualign
