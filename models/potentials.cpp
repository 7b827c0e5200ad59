#include <algorithm>
#include <cmath>
#include <trellis/models/parameters.hpp>
#include <trellis/models/potentials.hpp>

namespace trellis {
namespace {

using Shape = std::vector<std::size_t>;

/// Far above any real score, and low enough that no path's sum overflows.
constexpr double most_potential = 1e100;

std::span<const double> checked_entries(const NpyArray& array) {
  const std::span<const double> entries = array.entries();
  const auto found = std::ranges::find_if(
      entries, [](double x) { return !(std::abs(x) <= most_potential) && x != -infinity<double>; });
  if (found == entries.end()) return entries;
  throw InvalidInput("{}, entry {}: {} is no log-potential; it must be -inf or within {} of 0",
                     array.source(), array.index_text(found - entries.begin()), *found,
                     most_potential);
}

bool fit_together(const Shape& unary, const Shape& pairwise) {
  if (unary.size() != 2) return false;
  const std::size_t states = unary[1];
  return pairwise == Shape{states, states} || pairwise == Shape{unary[0] - 1, states, states};
}

void check_shapes(const NpyArray& unary, const NpyArray& pairwise) {
  const Shape& shape = unary.shape();
  if (!fit_together(shape, pairwise.shape()) && fit_together(pairwise.shape(), shape)) {
    throw InvalidInput("{} is {} and {} is {}, so the pairwise and the unary array are swapped",
                       pairwise.source(), pairwise.shape_text(), unary.source(),
                       unary.shape_text());
  }
  if (shape.size() != 2 || unary.entries().empty()) {
    throw InvalidInput("{} is {}; unary log-potentials must be steps by states, neither of them 0",
                       unary.source(), unary.shape_text());
  }
  if (shape[1] > max_states) {
    throw InvalidInput("{} is {}, steps by states; the limit is {} states", unary.source(),
                       unary.shape_text(), max_states);
  }
  if (fit_together(shape, pairwise.shape())) return;
  throw InvalidInput(
      "{0} is {1}; as {2} is {3}, steps by states, pairwise log-potentials must be {4} by {4}, or "
      "{5} by {4} by {4}",
      pairwise.source(), pairwise.shape_text(), unary.source(), unary.shape_text(), shape[1],
      shape[0] - 1);
}

ArrayChain<double> checked_chain(const PotentialArrays& arrays) {
  check_shapes(arrays.unary, arrays.pairwise);
  const std::size_t states = arrays.unary.shape()[1];
  const auto boundary = [&](const std::optional<NpyArray>& array) -> std::span<const double> {
    if (!array) return {};
    if (array->shape() == Shape{states}) return checked_entries(*array);
    throw InvalidInput("{} is {}; it must be {} numbers, one for each state", array->source(),
                       array->shape_text(), states);
  };
  return {states, checked_entries(arrays.unary), checked_entries(arrays.pairwise),
          boundary(arrays.initial), boundary(arrays.final)};
}

}  // namespace

Potentials::Potentials(PotentialArrays arrays)
    : Potentials(std::make_shared<const PotentialArrays>(std::move(arrays))) {}

Potentials::Potentials(std::shared_ptr<const PotentialArrays> arrays)
    : Adaptor(checked_chain(*arrays)), arrays_(std::move(arrays)) {}

}  // namespace trellis
