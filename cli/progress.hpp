#pragma once

#include <chrono>
#include <string_view>

namespace trellis::cli {

/// While it lives, long work can show a line on the terminal, and Ctrl-C asks that work to stop.
/// Another Ctrl-C, a moment later, ends the program at once.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// Returns false once the work should stop.
  bool show(std::string_view text);

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
};

/// The signal that asked work to stop, or 0.
int interruption();

}  // namespace trellis::cli
