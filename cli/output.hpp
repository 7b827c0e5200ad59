#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace trellis::cli {

/// Buffered text for a file, or for standard output if the path is "-". Nothing is sure to be
/// written until `flush` or `close`. A failure to write throws std::system_error.
class Output {
 public:
  explicit Output(const std::string& path = "-");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(char c) {
    *make_room(1) = c;
    ++used_;
  }
  void write(std::string_view text) {
    std::ranges::copy(text, make_room(text.size()));
    used_ += text.size();
  }
  /// The shortest text that reads back to the same double.
  void number(double value);
  void number(std::size_t value) {
    char* const start = make_room(longest_number);
    used_ += std::to_chars(start, start + longest_number, value).ptr - start;
  }

  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    write(fmt::format(format, std::forward<Values>(values)...));
  }

  void flush();
  void close();

 private:
  static constexpr std::size_t longest_number = 32;

  char* make_room(std::size_t size) {
    if (used_ + size > buffer_.size()) {
      flush();
      buffer_.resize(std::max(buffer_.size(), size));
    }
    return buffer_.data() + used_;
  }
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_;
  std::vector<char> buffer_ = std::vector<char>(1U << 16U);
  std::size_t used_ = 0;
};

/// Prints to standard error.
void warn(std::string_view message);
void warn(const std::vector<std::string>& messages);

/// Throws UsageError if writing to `output` would destroy one of the other files.
void check_distinct(const std::string& output, const std::vector<std::string>& others);

/// Checks the tables that a command was asked for (empty if not) against each other and its inputs.
/// Returns whether standard output is left for a summary.
bool check_outputs(bool json, const std::vector<std::string>& tables,
                   std::vector<std::string> inputs);

}  // namespace trellis::cli
