#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <trellis/chain.hpp>
#include <tuple>
#include <utility>

#include "interpreter.hpp"

namespace trellis::python {

/// Any chain of doubles, as a value that is cheap to copy, so that each query is compiled once.
/// Reading its unary factors lets Ctrl-C through.
class AnyChain {
 public:
  /// `owners` are kept for as long as the chain, which may refer to them.
  template <Chain C, class... Owners>
  static AnyChain of(C chain, Owners... owners) {
    return AnyChain(std::make_shared<Held<C, Owners...>>(std::move(chain), std::move(owners)...));
  }

  /// For work that keeps the GIL: it stays on the caller's thread, and polls for nothing.
  AnyChain with_gil() const {
    AnyChain copy = *this;
    copy.free_ = false;
    return copy;
  }

  bool thread_safe() const { return free_ && chain_->thread_safe(); }
  std::size_t length() const { return chain_->length(); }
  std::size_t states(std::size_t step) const { return chain_->states(step); }
  bool constant_transitions() const { return chain_->constant_transitions(); }
  bool has_initial() const { return chain_->has_initial(); }
  bool has_final() const { return chain_->has_final(); }
  bool restricts_ends() const { return true; }
  double initial(std::size_t state) const { return chain_->initial(state); }
  double final(std::size_t state) const { return chain_->final(state); }
  double unary(std::size_t step, std::size_t state) const { return chain_->unary(step, state); }
  double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return chain_->pairwise(step, from, to);
  }

  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    if (free_) poll_interrupts(chain_.get());
    chain_->fill_unary(steps, block);
  }
  bool fill_weights(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    if (free_) poll_interrupts(chain_.get());
    return chain_->fill_weights(steps, block);
  }

  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    chain_->for_each_run(step, [&](std::span<const Move> moves) {
      for (const Move& move : moves) visit(move.from, move.to, move.log_weight);
    });
  }

 private:
  struct Move {
    State from;
    State to;
    double log_weight;
  };

  /// Takes arcs some at a time, so that each does not cost an indirect call.
  using VisitRun = std::function<void(std::span<const Move>)>;

  /// Unlike the engine's `Source`, it owns its chain, which may be a feed that starts empty and
  /// grows, and it reads one unary factor without its row.
  struct Erased {
    virtual ~Erased() = default;
    virtual std::size_t length() const = 0;
    virtual std::size_t states(std::size_t step) const = 0;
    virtual bool constant_transitions() const = 0;
    virtual bool thread_safe() const = 0;
    virtual bool has_initial() const = 0;
    virtual bool has_final() const = 0;
    virtual double initial(std::size_t state) const = 0;
    virtual double final(std::size_t state) const = 0;
    virtual double unary(std::size_t step, std::size_t state) const = 0;
    virtual double pairwise(std::size_t step, std::size_t from, std::size_t to) const = 0;
    virtual void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const = 0;
    virtual bool fill_weights(std::span<const std::size_t> steps,
                              UnaryBlock<double> block) const = 0;
    virtual void for_each_run(std::size_t step, const VisitRun& visit) const = 0;
  };

  template <Chain C, class... Owners>
  struct Held final : Erased {
    explicit Held(C given, Owners... kept) : owners(std::move(kept)...), chain(std::move(given)) {}

    std::size_t length() const override { return chain.length(); }
    std::size_t states(std::size_t step) const override { return chain.states(step); }
    bool constant_transitions() const override { return trellis::constant_transitions(chain); }
    bool thread_safe() const override { return trellis::thread_safe(chain); }
    bool has_initial() const override { return trellis::has_initial(chain); }
    bool has_final() const override { return trellis::has_final(chain); }
    double initial(std::size_t state) const override { return trellis::initial(chain, state); }
    double final(std::size_t state) const override { return trellis::final(chain, state); }
    double unary(std::size_t step, std::size_t state) const override {
      return chain.unary(step, state);
    }
    double pairwise(std::size_t step, std::size_t from, std::size_t to) const override {
      return chain.pairwise(step, from, to);
    }
    void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const override {
      trellis::fill_unary(chain, steps, block);
    }
    bool fill_weights(std::span<const std::size_t> steps, UnaryBlock<double> block) const override {
      return trellis::fill_weights(chain, steps, block);
    }
    void for_each_run(std::size_t step, const VisitRun& visit) const override {
      std::array<Move, 256> run;
      std::size_t count = 0;
      trellis::for_each_arc(chain, step, [&](std::size_t from, std::size_t to, double log_weight) {
        run[count++] = {static_cast<State>(from), static_cast<State>(to), log_weight};
        if (count == run.size()) visit({run.data(), std::exchange(count, 0)});
      });
      visit({run.data(), count});
    }

    std::tuple<Owners...> owners;
    C chain;
  };

  explicit AnyChain(std::shared_ptr<const Erased> chain) : chain_(std::move(chain)) {}

  std::shared_ptr<const Erased> chain_;
  bool free_ = true;
};
static_assert(Chain<AnyChain>);

}  // namespace trellis::python
