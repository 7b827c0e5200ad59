#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <trellis/number.hpp>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// A dense table of transitions for this many states takes 800 MB.
inline constexpr std::size_t max_states = 10'000;

namespace detail {

enum class Domain { real, positive, non_negative, probability };

/// Throws InvalidInput unless there is a legal value, or row of values, for each state.
void check_parameter(std::string_view key, std::span<const double> values, std::size_t states,
                     Domain domain);
void check_parameter(std::string_view key, const Table<double>& values, std::size_t states,
                     Domain domain);

/// Throws InvalidInput unless there are from 1 to `max_states` states.
void check_state_count(std::size_t states);

/// Throws InvalidInput if a name is repeated. `kind` is what they name.
void check_distinct(std::string_view kind, const std::vector<std::string>& names);

/// Keeps a row that sums to within 1e-9 of 1, normalises one within 0.01 with a warning, and
/// throws InvalidInput for any other. `place` is how messages refer to the row.
void check_probabilities(std::span<double> row, std::string_view place,
                         std::vector<std::string>& warnings);

/// Makes a row proportional to `counts`, except that its zeros stay. Without counts it is kept.
void set_proportional(std::span<double> row, std::span<const double> counts);

/// A user's name in quotes, with control characters escaped.
std::string in_quotes(std::string_view name);

/// "0", "1", ..
std::vector<std::string> numbered(std::size_t count);

inline bool is_whole_up_to(double x, double most) {
  return static_cast<double>(static_cast<std::int64_t>(min(max(x, 0.0), most))) == x;
}

inline std::string_view count_fault(double x) {
  return is_whole_up_to(x, 0x1p53) ? "" : "is not a count (a whole number from 0 to 2^53)";
}

}  // namespace detail
}  // namespace trellis
