#pragma once

#include <memory>

#include "arguments.hpp"

namespace trellis::cli {

std::unique_ptr<Command> infer_command();
std::unique_ptr<Command> total_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> sample_command();
std::unique_ptr<Command> stream_command();
std::unique_ptr<Command> fit_command();
std::unique_ptr<Command> select_command();
std::unique_ptr<Command> gibbs_command();
std::unique_ptr<Command> simulate_command();
std::unique_ptr<Command> forecast_command();
std::unique_ptr<Command> residuals_command();
std::unique_ptr<Command> crf_train_command();
std::unique_ptr<Command> crf_tag_command();

}  // namespace trellis::cli
