#pragma once

#include <string_view>

#include "input.hpp"

namespace trellis::cli {

/// The options that go with log-potentials, as a group of the help.
void declare_potentials(Arguments& arguments, Input::Paths& paths);

/// MODEL, whose bytes these are, holds the pairwise log-potentials, and DATA the unary ones.
Input read_potentials(std::string_view pairwise, const Input::Paths& paths);

}  // namespace trellis::cli
