#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <trellis/batch.hpp>
#include <trellis/chain.hpp>
#include <trellis/errors.hpp>
#include <vector>

namespace trellis::detail {

template <std::floating_point Real>
struct Arc {
  State from;
  State to;
  Real log_weight;
};

/// A chain or a batch, as the engine reads it: in blocks, through virtual calls. So the engine is
/// compiled once for each semiring, whatever the number of chain types.
template <std::floating_point Real>
class Source {
 public:
  virtual ~Source() = default;

  virtual std::span<const StepRange> sequences() const = 0;
  virtual std::size_t states(std::size_t step) const = 0;
  virtual bool constant_transitions() const = 0;
  virtual bool thread_safe() const = 0;
  virtual bool has_initial() const = 0;
  virtual bool has_final() const = 0;
  virtual Real initial(std::size_t state) const = 0;
  virtual Real final(std::size_t state) const = 0;
  virtual Real pairwise(std::size_t step, std::size_t from, std::size_t to) const = 0;
  virtual void fill_arcs(std::size_t step, std::vector<Arc<Real>>& arcs) const = 0;
  virtual void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const = 0;
  virtual bool fill_weights(std::span<const std::size_t> steps, UnaryBlock<Real> block) const = 0;

  bool restricts_ends() const { return true; }
  std::size_t length() const { return sequences().back().end; }

  Real unary(std::size_t step, std::size_t state) const {
    std::vector<Real> row(states(step));
    fill_unary({&step, 1}, {row.data(), row.size(), 1});
    return row[state];
  }

  /// Names a step in an error message.
  std::string place(std::size_t step) const {
    if (sequences().size() == 1) return fmt::format("step {}", step);
    const auto found = std::ranges::upper_bound(sequences(), step, {}, &StepRange::end);
    return fmt::format("sequence {}, step {}", found - sequences().begin(), step - found->first);
  }

  /// Throws InvalidInput for NaN and plus infinity.
  Real checked(Real log_weight, std::string_view factor, std::size_t step,
               std::size_t state) const {
    if (!is_log_weight(log_weight)) {
      refuse(log_weight, fmt::format("{} log-weight of state {}", factor, state), step);
    }
    return log_weight;
  }

 protected:
  static bool is_log_weight(Real number) { return number < infinity<Real>; }

  [[noreturn]] void refuse(Real number, std::string_view what, std::size_t step) const {
    throw InvalidInput("{}: the {} is {}; it must be finite or minus infinity", place(step), what,
                       number > 0 ? "plus infinity" : "NaN");
  }
};

/// Refers to its input, which must outlive it.
template <std::floating_point Real, Chain C>
class SourceOf final : public Source<Real> {
 public:
  explicit SourceOf(const C& chain) : chain_(chain), whole_{0, chain.length()} {
    if (whole_.end == 0) throw InvalidInput("the chain has no steps; it needs at least one");
  }

  template <ChainHolder Held>
  explicit SourceOf(const Batch<Held>& batch) : SourceOf(batch.chain()) {
    sequences_ = batch.sequences();
  }

  SourceOf(const SourceOf&) = delete;
  SourceOf& operator=(const SourceOf&) = delete;

  std::span<const StepRange> sequences() const override { return sequences_; }
  bool constant_transitions() const override { return trellis::constant_transitions(chain_); }
  bool thread_safe() const override { return trellis::thread_safe(chain_); }
  bool has_initial() const override { return trellis::has_initial(chain_); }
  bool has_final() const override { return trellis::has_final(chain_); }

  std::size_t states(std::size_t step) const override {
    const std::size_t count = chain_.states(step);
    if (count == 0 || count > state_limit) {
      throw InvalidInput("{} has {} states; it must have between 1 and {}", this->place(step),
                         count, state_limit);
    }
    return count;
  }

  Real initial(std::size_t state) const override {
    return static_cast<Real>(trellis::initial(chain_, state));
  }
  Real final(std::size_t state) const override {
    return static_cast<Real>(trellis::final(chain_, state));
  }
  Real pairwise(std::size_t step, std::size_t from, std::size_t to) const override {
    return static_cast<Real>(chain_.pairwise(step, from, to));
  }

  void fill_arcs(std::size_t step, std::vector<Arc<Real>>& arcs) const override {
    const std::size_t sources = states(step);
    const std::size_t targets = states(step + 1);
    arcs.clear();
    arcs.reserve(std::min<std::size_t>(sources * targets, 4096));
    trellis::for_each_arc(chain_, step, [&](std::size_t from, std::size_t to, auto log_weight) {
      const auto weight = static_cast<Real>(log_weight);
      if (from >= sources || to >= targets || !this->is_log_weight(weight)) {
        refuse_arc(step, from, to, weight);
      }
      Arc<Real>& arc = arcs.emplace_back();
      arc.from = static_cast<State>(from);
      arc.to = static_cast<State>(to);
      arc.log_weight = weight;
    });
  }

  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<Real> block) const override {
    trellis::fill_unary(chain_, steps, block);
  }
  bool fill_weights(std::span<const std::size_t> steps, UnaryBlock<Real> block) const override {
    return trellis::fill_weights(chain_, steps, block);
  }

 private:
  [[noreturn, gnu::noinline]] void refuse_arc(std::size_t step, std::size_t from, std::size_t to,
                                              Real weight) const {
    if (!this->is_log_weight(weight)) {
      this->refuse(weight, fmt::format("pairwise log-weight from state {} to {}", from, to), step);
    }
    throw InvalidInput("{}: there is an arc from state {} to {}, but the states are {} by {}",
                       this->place(step), from, to, states(step), states(step + 1));
  }

  const C& chain_;
  StepRange whole_;
  std::span<const StepRange> sequences_{&whole_, 1};
};

template <std::floating_point Real, ChainOrBatch Input>
SourceOf<Real, ChainOf<Input>> source_of(const Input& input) {
  return SourceOf<Real, ChainOf<Input>>(input);
}

}  // namespace trellis::detail
