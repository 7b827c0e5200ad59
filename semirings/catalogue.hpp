#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/batch.hpp>
#include <trellis/detail/source.hpp>
#include <trellis/isa.hpp>
#include <trellis/path.hpp>
#include <variant>
#include <vector>

// The built-in semirings by name, for a program that chooses one at run time. These functions are
// compiled into the library from the list in built_in.hpp.
namespace trellis {

struct CatalogueEntry {
  std::string_view name;
  std::string_view summary;
};

std::vector<CatalogueEntry> catalogue();

/// The settings of the semirings that have any. One outside its range gets InvalidInput.
struct TotalOptions {
  static constexpr std::size_t most_k = 10'000;
  static constexpr std::size_t most_degree = 100'000;

  /// How many paths `k_best` keeps: from 1 to `most_k`.
  std::size_t k = 5;
  /// Of `tempered`: 0 for the best path's score, or from 1e-9 to 1e9. At 1, the log-likelihood.
  double temperature = 1;
  /// Of `renyi`: from 0 to 1e9.
  double order = 2;
  /// With a state, `expectation`, `second_order` and `polynomial` count the visits to it. Without
  /// one, they count switches.
  std::optional<std::size_t> state = std::nullopt;
  /// Where `polynomial` stops, from 1 to `most_degree`: that entry stands for this count or more.
  std::size_t degree = 1000;
  /// So many consecutive states of the chain count as one, for `state` and for switches.
  std::size_t nodes_per_state = 1;
};

/// A total as it is reported. A string is an exact count, or a decimal number that no double holds.
/// Entry m of a vector of numbers is the probability of the count m. An impossible sequence gives
/// an empty vector, and minus infinity in place of an average or an entropy. Only `min_plus`, whose
/// zero it is, gives plus infinity.
using Figure = std::variant<bool, double, std::string, std::vector<double>, std::vector<Path>>;

namespace detail {

std::vector<Figure> named_total(std::string_view name, const Source<double>& source,
                                const TotalOptions& options);

}  // namespace detail

/// The total in the semiring of that name. Throws InvalidInput, listing the names, if there is
/// none.
template <ChainOrBatch Input>
auto named_total(std::string_view name, const Input& input, const TotalOptions& options = {}) {
  return detail::answer<Input>(
      detail::named_total(name, detail::source_of<double>(input), options));
}

}  // namespace trellis
