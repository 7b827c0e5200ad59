#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "commands.hpp"
#include "progress.hpp"
#include "text.hpp"

namespace trellis::cli {
namespace {

void run(int argc, char** argv) {
  std::vector<std::unique_ptr<Command>> commands;
  for (const auto make :
       {infer_command, total_command, compare_command, sample_command, stream_command, fit_command,
        select_command, gibbs_command, simulate_command, forecast_command, residuals_command,
        crf_train_command, crf_tag_command}) {
    commands.push_back(make());
  }
  if (Command* command = parse_command_line(argc, argv, commands)) command->run();
}

int fail(int status, std::string_view message) {
  std::fputs(fmt::format("trellis: {}\n", printable(message)).c_str(), stderr);
  return status;
}

}  // namespace
}  // namespace trellis::cli

int main(int argc, char** argv) {
  using trellis::cli::fail;
  // A write that fails then returns an error, which is reported like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    trellis::cli::run(argc, argv);
    const int signal = trellis::cli::interruption();
    return signal == 0 ? 0 : 128 + signal;
  } catch (const trellis::cli::UsageError& error) {
    return fail(2, error.what());
  } catch (const std::bad_alloc&) {
    return fail(1, "this job does not fit in memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}
