#pragma once

#include <cstddef>
#include <trellis/batch.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace trellis {

/// A chain or a batch, or a reference to one.
template <class Input>
concept InputHolder = ChainOrBatch<std::remove_cvref_t<Input>>;

namespace detail {

template <class T>
inline constexpr bool owns_chain = false;

template <class C>
inline constexpr bool owns_chain<Batch<C>> = !std::is_reference_v<C>;

/// `Adapted<C>(chain, change)` for a chain, or the batch of the same sequences over that. It refers
/// to what is named, and keeps what is temporary.
template <template <class> class Adapted, InputHolder Input, class Change>
auto adapt(Input&& input, Change&& change) {
  if constexpr (ChainHolder<Input>) {
    return Adapted<Input>(std::forward<Input>(input), std::forward<Change>(change));
  } else {
    using Base = ChainOf<std::remove_cvref_t<Input>>;
    using Held = std::conditional_t<owns_chain<std::remove_const_t<Input>>, Base, const Base&>;
    std::vector<std::size_t> lengths;
    for (const StepRange steps : input.sequences()) lengths.push_back(steps.length());
    return Batch(Adapted<Held>(input.chain(), std::forward<Change>(change)), lengths);
  }
}

}  // namespace detail
}  // namespace trellis
