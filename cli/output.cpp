#include "output.hpp"

#include <fcntl.h>
#include <fmt/compile.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>
#include <utility>

#include "arguments.hpp"
#include "text.hpp"

namespace trellis::cli {

Output::Output(const std::string& path)
    : name_(path == "-" ? "standard output" : path),
      descriptor_(path == "-" ? dup(STDOUT_FILENO) : creat(path.c_str(), 0666)) {
  if (descriptor_ < 0) fail();
}

Output::~Output() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void Output::number(double value) {
  char* const start = make_room(longest_number);
  used_ += fmt::format_to(start, FMT_COMPILE("{}"), value) - start;
}

void Output::flush() {
  for (std::size_t done = 0; done < used_;) {
    const ssize_t count = ::write(descriptor_, buffer_.data() + done, used_ - done);
    if (count < 0 && errno != EINTR) fail();
    done += std::max<ssize_t>(count, 0);
  }
  used_ = 0;
}

void Output::close() {
  flush();
  if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void Output::fail() const {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(), "cannot write to " + name_);
}

void warn(std::string_view message) {
  std::fputs(fmt::format("trellis: warning: {}\n", printable(message)).c_str(), stderr);
}

void warn(const std::vector<std::string>& messages) {
  for (const std::string& message : messages) warn(message);
}

void check_distinct(const std::string& output, const std::vector<std::string>& others) {
  if (output.empty()) return;
  for (const std::string& other : others) {
    std::error_code unknown;
    require(
        output == "-" || (output != other && !std::filesystem::equivalent(output, other, unknown)),
        fmt::format("writing to {} would overwrite {}; choose another file", output, other));
  }
}

bool check_outputs(bool json, const std::vector<std::string>& tables,
                   std::vector<std::string> inputs) {
  const auto printed = std::ranges::count(tables, "-") + (json ? 1 : 0);
  require(printed <= 1, "standard output can take only one table, or --json; name a file");
  for (const std::string& table : tables) {
    check_distinct(table, inputs);
    inputs.push_back(table);
  }
  return printed == 0;
}

}  // namespace trellis::cli
