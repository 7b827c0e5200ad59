#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <span>
#include <trellis/detail/adapt.hpp>
#include <trellis/errors.hpp>
#include <trellis/expanded.hpp>
#include <utility>
#include <vector>

namespace trellis {

inline constexpr std::size_t order_limit = 64;

namespace detail {

/// Builds the machine that remembers the last `order` states, or all of them early in a path. It
/// has only the histories that constant transitions allow.
class Histories {
 public:
  template <Chain C>
  Histories(const C& chain, std::size_t order) : order_(order), all_(most_states(chain)) {
    if (order == 0 || order > order_limit) {
      throw InvalidInput("the order is {}; it must be between 1 and {}", order, order_limit);
    }
    std::iota(all_.begin(), all_.end(), State{0});
    if (!constant_transitions(chain)) return;
    successors_.resize(all_.size());
    for_each_arc(chain, 0, [&](std::size_t from, std::size_t to, auto /*log_weight*/) {
      successors_.at(from).push_back(all_.at(to));
    });
    for (auto& states : successors_) std::ranges::sort(states);
  }

  template <class LogWeight>
  Expansion expand(LogWeight log_weight) && {
    for (std::size_t length = 0, first = 0; length <= order_; ++length) {
      const std::size_t end = histories_.size();
      check_size(first, end);
      for (; first < end; ++first) {
        if (length < order_) {
          lengthen(static_cast<State>(first));
        } else {
          shift(static_cast<State>(first), log_weight);
        }
        machine_.close_memory(true);
      }
    }
    return {std::move(machine_), all_.size()};
  }

 private:
  /// History 0 is empty.
  struct History {
    State last;
    State without_last;
    State without_first;
  };

  const std::vector<State>& after(std::size_t history) const {
    return history == 0 || successors_.empty() ? all_ : successors_[histories_[history].last];
  }

  void check_size(std::size_t first, std::size_t end) const {
    std::size_t moves = machine_.moves.size();
    for (; first < end; ++first) moves += after(first).size();
    if (moves > expansion_limit) {
      throw InvalidInput("order {} over {} states needs more than the limit of {} moves", order_,
                         all_.size(), expansion_limit);
    }
  }

  /// The history with `state` added and its first state dropped.
  State shifted(State history, State state) const {
    return history == 0 ? 0 : machine_.find(histories_[history].without_first, state)->target;
  }

  void lengthen(State history) {
    for (const State state : after(history)) {
      machine_.moves.push_back({state, static_cast<State>(histories_.size()), 0});
      histories_.push_back({state, history, shifted(history, state)});
    }
  }

  template <class LogWeight>
  void shift(State history, LogWeight& log_weight) {
    window_.resize(order_ + 1);
    for (std::size_t i = order_, at = history; i-- > 0; at = histories_[at].without_last) {
      window_[i] = histories_[at].last;
    }
    for (const State state : after(history)) {
      window_.back() = state;
      const auto weight = static_cast<double>(log_weight(std::span<const State>(window_)));
      if (!(weight < infinity<double>)) {
        throw InvalidInput("the log-weight of states {} is {}; it must be finite or minus infinity",
                           fmt::join(window_, ", "), weight);
      }
      machine_.moves.push_back({state, shifted(history, state), weight});
    }
  }

  std::size_t order_;
  std::vector<State> all_;
  std::vector<std::vector<State>> successors_;
  std::vector<History> histories_{{0, 0, 0}};
  std::vector<State> window_;
  Machine machine_;
};

}  // namespace detail

/// A chain or a batch with `log_weight(states)` added for every `order + 1` consecutive states of a
/// path, oldest first. The function is called up front, and never with a move that constant
/// transitions forbid. A step costs O(K^(order + 1)), or less if the transitions are sparse.
/// Throws InvalidInput past `order_limit` or `expansion_limit`, and for NaN or plus infinity.
template <InputHolder Input, std::invocable<std::span<const State>> LogWeight>
auto higher_order(Input&& input, std::size_t order, LogWeight log_weight) {
  auto expansion = detail::Histories(chain_of(input), order).expand(std::move(log_weight));
  return detail::adapt<Expanded>(std::forward<Input>(input), std::move(expansion));
}

}  // namespace trellis
