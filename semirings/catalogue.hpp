#pragma once

#include <cstddef>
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

/// The settings of the semirings that have any.
struct TotalOptions {
  std::size_t k = 5;
  double temperature = 1;
};

/// A total as it is reported. A string is a decimal number that no double holds.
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
