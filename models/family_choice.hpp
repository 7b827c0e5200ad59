#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <trellis/models/emission.hpp>
#include <vector>

namespace trellis {

/// The names that `FamilyChoice` and model files accept.
std::vector<std::string_view> family_names();

/// The keys of a built-in emission that fitting can change, and so that can be frozen.
std::vector<std::string> fitted_keys(const Emission& emission);

namespace detail {

/// An emission of the right shape for the series, which has not been checked yet. Its states are
/// alike, and wait for `Emission::started`.
Emission placeholder(const FamilyChoice& choice, std::size_t states, const Series& series);

[[noreturn]] void refuse_family(std::string_view name);

}  // namespace detail
}  // namespace trellis
