#include "progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <ctime>

namespace trellis::cli {
namespace {

constexpr std::chrono::milliseconds refresh_interval(100);

std::atomic<int> received_signal = 0;
std::atomic<std::time_t> received_at = 0;

/// `timeout` and some terminals send one request twice, so a prompt repeat does not count.
void receive(int signal) {
  const std::time_t now = std::time(nullptr);
  std::time_t first = 0;
  if (!received_at.compare_exchange_strong(first, now) && now > first + 1) _exit(128 + signal);
  received_signal = signal;
}

}  // namespace

ProgressLine::ProgressLine() : on_terminal_(isatty(STDERR_FILENO) != 0) {
  std::signal(SIGINT, receive);
  std::signal(SIGTERM, receive);
}

// The handlers stay, so that a late signal cannot stop the result from being saved.
ProgressLine::~ProgressLine() {
  if (shown_) std::fputs("\r\x1b[K", stderr);
}

bool ProgressLine::show(std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  if (on_terminal_ && now - last_shown_ >= refresh_interval) {
    std::fputs(fmt::format("\r{:.79}\x1b[K", text).c_str(), stderr);
    last_shown_ = now;
    shown_ = true;
  }
  return interruption() == 0;
}

int interruption() { return received_signal; }

}  // namespace trellis::cli
