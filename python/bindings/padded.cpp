// Values and gradients of padded batches, for trellis.torch.
#include <Eigen/Core>
#include <cmath>
#include <cstdint>
#include <trellis/messages.hpp>
#include <trellis/semirings/entropy.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "padded_chain.hpp"
#include "suppliers.hpp"

namespace trellis::python {
namespace {

/// A value for each sequence, and its gradient in that sequence's own scores. The gradients in the
/// initial and final scores are the first and last rows of that in the unary ones.
template <class Real>
struct Scored {
  Scored(const PaddedChain<Real>& chain, bool with_gradient)
      : steps(chain.padded_length()),
        moves(chain.constant_transitions() ? 1 : steps - 1),
        values(chain.lengths().size()),
        unary(with_gradient ? values.size() * steps : 0, chain.states(0)),
        pairwise(with_gradient ? values.size() * moves : 0, chain.states(0) * chain.states(0)),
        constant(chain.constant_transitions()) {}

  std::span<Real> unary_at(std::size_t sequence, std::size_t step) {
    return unary.row((sequence * steps) + step);
  }
  std::span<Real> pairwise_at(std::size_t sequence, std::size_t step) {
    return pairwise.row((sequence * moves) + (constant ? 0 : step));
  }

  nb::tuple to_tuple() && {
    const std::size_t count = values.size();
    const std::size_t states = unary.columns();
    if (unary.rows() == 0) return nb::make_tuple(rounded_values(), nb::none(), nb::none());
    return nb::make_tuple(
        rounded_values(), to_python(std::move(unary)).attr("reshape")(count, steps, states),
        to_python(std::move(pairwise)).attr("reshape")(count, moves, states, states));
  }
  nb::object rounded_values() const {
    return to_python(std::vector<Real>(values.begin(), values.end()));
  }

  std::size_t steps;
  std::size_t moves;
  std::vector<double> values;
  Table<Real> unary;
  Table<Real> pairwise;
  bool constant;
};

template <class Real, class Terms>
void assign(std::span<Real> row, const Terms& terms, Real sign) {
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = sign * static_cast<Real>(terms[i]);
}

/// `sign` times the log-partition, whose gradient is the marginals.
template <class Real>
Scored<Real> log_partitions(const PaddedBatch<Real>& batch, bool with_gradient, Real sign) {
  Scored<Real> scored(batch.chain(), with_gradient);
  if (with_gradient) {
    auto found = posteriors(batch, scored.constant ? Counts::per_sequence : Counts::none);
    scored.values = std::move(found.log_likelihood);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      if (scored.values[index] == -infinity<double>) continue;
      const StepRange steps = batch.sequences()[index];
      for (std::size_t step = 0; step < steps.length(); ++step) {
        assign(scored.unary_at(index, step), found.probabilities.row(steps.first + step), sign);
      }
      if (scored.constant) {
        assign(scored.pairwise_at(index, 0), found.counts[index].transitions.entries(), sign);
        continue;
      }
      const auto pairs = pair_posteriors(batch[index]);
      for (std::size_t step = 0; step < pairs.size(); ++step) {
        assign(scored.pairwise_at(index, step), pairs[step].entries(), sign);
      }
    }
  } else {
    scored.values = log_likelihood(batch);
  }
  for (double& value : scored.values) value *= sign;
  return scored;
}

/// Adds each sequence's score of a path, whose gradient counts the factors on it. A value of plus
/// infinity, which is minus the log-partition of an impossible sequence, becomes minus infinity.
template <class Real>
void add_path_scores(const PaddedBatch<Real>& batch, const Indices& paths, Scored<Real>& scored) {
  const std::size_t count = batch.chain().states(0);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const std::vector<State> states = batch.chain().path_in(paths, index);
    if (scored.values[index] == infinity<double>) {
      scored.values[index] = -infinity<double>;
      continue;
    }
    scored.values[index] += path_score(batch[index], states);
    for (std::size_t step = 0; scored.unary.rows() > 0 && step < states.size(); ++step) {
      scored.unary_at(index, step)[states[step]] += 1;
      if (step > 0)
        scored.pairwise_at(index, step - 1)[(states[step - 1] * count) + states[step]] += 1;
    }
  }
}

/// The gradient of the entropy in a factor's score is its posterior probability times how far the
/// mean cost, or minus the score, of the paths through it lies above that of all paths. Both come
/// from marginals in the entropy semiring, where a value's entropy less its log-weight is that
/// cost.
template <class Real>
class EntropyGradient {
  using Row = Eigen::ArrayXd;
  using Square = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Value = Entropy<>::Value;

  /// Some sets of paths, up to a common factor in weight and a common term in cost.
  struct Paths {
    Row log_weight;
    Row weight;
    Row cost;
  };

 public:
  explicit EntropyGradient(Scored<Real>& scored)
      : scored_(scored), states_(static_cast<Eigen::Index>(scored.unary.columns())) {}

  template <Chain C>
  void add(std::size_t index, const C& chain) {
    const auto before = forward<fastest_isa>(semiring_, chain).relative;
    const auto after = backward<fastest_isa>(semiring_, chain).relative;
    for (std::size_t step = 0; step < chain.length(); ++step) {
      const auto through = [&](std::size_t s) {
        return semiring_.times(before(step, s), after(step, s));
      };
      describe(from_, through);
      add_deviations(scored_.unary_at(index, step), from_.weight, from_.cost);
      if (step == 0) continue;

      describe(from_, [&](std::size_t s) { return before(step - 1, s); });
      describe(to_, [&](std::size_t s) {
        return semiring_.times(semiring_.lift(chain.unary(step, s)), after(step, s));
      });
      if (!scored_.constant || move_weight_.size() == 0) load_moves(chain, step - 1);
      weigh_pairs();
      cost_ = (move_cost_.colwise() + from_.cost).rowwise() + to_.cost.transpose();
      add_deviations(scored_.pairwise_at(index, step - 1), pair_weight_, cost_);
    }
  }

 private:
  /// Eigen's own exponential never reaches zero.
  static auto weights_of(const auto& log_weights) {
    const double peak = std::max(log_weights.maxCoeff(), std::numeric_limits<double>::lowest());
    return log_weights.unaryExpr([peak](double log_weight) { return std::exp(log_weight - peak); });
  }

  template <std::invocable<std::size_t> ValueAt>
  void describe(Paths& paths, ValueAt value_at) const {
    paths.log_weight.resize(states_);
    paths.cost.resize(states_);
    for (Eigen::Index state = 0; state < states_; ++state) {
      const Value value = value_at(state);
      const double log_weight = paths.log_weight[state] = log(value.weight);
      paths.cost[state] = log_weight == -infinity<double> ? 0 : value.entropy() - log_weight;
    }
    paths.weight = weights_of(paths.log_weight);
  }

  template <Chain C>
  void load_moves(const C& chain, std::size_t step) {
    move_score_ = Square::NullaryExpr(states_, states_, [&](Eigen::Index from, Eigen::Index to) {
      return static_cast<double>(chain.pairwise(step, from, to));
    });
    move_weight_ = weights_of(move_score_);
    move_cost_ = move_score_.isFinite().select(-move_score_, 0);
  }

  void weigh_pairs() {
    pair_weight_ = (move_weight_.colwise() * from_.weight).rowwise() * to_.weight.transpose();
    if (pair_weight_.sum() > 1e-200) return;
    pair_weight_ =
        (move_score_.colwise() + from_.log_weight).rowwise() + to_.log_weight.transpose();
    pair_weight_ = weights_of(pair_weight_);
  }

  template <class Shape>
  static void add_deviations(std::span<Real> gradient, const Shape& weights, const Shape& costs) {
    const Eigen::Map<const Row> weight(weights.data(), weights.size());
    const Eigen::Map<const Row> cost(costs.data(), costs.size());
    const double share = 1 / weight.sum();
    const double mean = (weight * cost).sum() * share;
    Eigen::Map<Eigen::ArrayX<Real>>(gradient.data(), weight.size()) +=
        (weight * share * (cost - mean)).template cast<Real>();
  }

  Entropy<> semiring_;
  Scored<Real>& scored_;
  Eigen::Index states_;
  Paths from_;
  Paths to_;
  Square move_score_;
  Square move_weight_;
  Square move_cost_;
  Square pair_weight_;
  Square cost_;
};

template <class Real>
Scored<Real> entropies(const PaddedBatch<Real>& batch, bool with_gradient) {
  Scored<Real> scored(batch.chain(), with_gradient);
  EntropyGradient<Real> gradient(scored);
  const auto found = entropy(batch);
  for (std::size_t index = 0; index < batch.size(); ++index) {
    scored.values[index] = found[index].value_or(0);
    if (with_gradient && found[index]) gradient.add(index, batch[index]);
  }
  return scored;
}

template <class Real>
Scored<Real> score(const PaddedBatch<Real>& batch, std::string_view quantity,
                   const std::optional<Indices>& paths, bool with_gradient) {
  if (quantity == "log_partition") return log_partitions<Real>(batch, with_gradient, 1);
  if (quantity == "entropy") return entropies(batch, with_gradient);
  auto scored = quantity == "path_score" ? Scored<Real>(batch.chain(), with_gradient)
                                         : log_partitions<Real>(batch, with_gradient, -1);
  add_path_scores(batch, paths.value(), scored);
  return scored;
}

/// Sequence by rank by step, and sequence by rank. What is absent is -1 and minus infinity.
template <class Real>
nb::tuple best_paths(const PaddedBatch<Real>& batch, std::size_t n) {
  const std::size_t steps = batch.chain().padded_length();
  constexpr std::size_t most = 1'000'000'000;
  if (n == 0 || n > most / (batch.size() * steps)) {
    throw InvalidInput("n is {}; it must be at least 1, and the result may hold at most {} states",
                       n, most);
  }
  Table<std::int64_t> states(batch.size() * n, steps, -1);
  Table<Real> scores(batch.size(), n, -infinity<Real>);
  const auto keep = [&](std::size_t index, std::size_t rank, const Path& path) {
    std::ranges::copy(path.states, states.row((index * n) + rank).begin());
    scores(index, rank) = static_cast<Real>(path.log_probability);
  };
  without_gil([&] {
    const std::vector<Path> best = viterbi(batch);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      keep(index, 0, best[index]);
      if (n == 1) continue;
      std::size_t rank = 0;
      for (const Path& path : n_best(batch[index], n)) keep(index, rank++, path);
    }
  });
  return nb::make_tuple(to_python(std::move(states)).attr("reshape")(batch.size(), n, steps),
                        to_python(std::move(scores)));
}

template <class Number>
std::optional<Array<Number>> if_given(nb::handle array) {
  return array.is_none() ? std::nullopt : std::optional(Array<Number>(array));
}

/// Calls use(batch) on the arrays (unary, pairwise, initial, final, lengths), in the type of unary.
template <class Use>
nb::tuple with_batch(const nb::tuple& arrays, Use use) {
  const auto in = [&]<class Real>(std::type_identity<Real>) {
    const PaddedChain<Real> chain{Array<Real>(arrays[0]), Array<Real>(arrays[1]),
                                  if_given<Real>(arrays[2]), if_given<Real>(arrays[3]),
                                  Indices(arrays[4])};
    return use(PaddedBatch<Real>(chain, chain.lengths()));
  };
  return Array<float>::view(arrays[0]) ? in(std::type_identity<float>{})
                                       : in(std::type_identity<double>{});
}

}  // namespace

void bind_padded(nb::module_& module) {
  module.def(
      "padded_scores",
      [](const nb::tuple& arrays, std::string_view quantity, nb::handle states,
         bool with_gradient) {
        const auto paths = if_given<std::int64_t>(states);
        return with_batch(arrays, [&](const auto& batch) {
          return without_gil([&] { return score(batch, quantity, paths, with_gradient); })
              .to_tuple();
        });
      },
      nb::arg("arrays"), nb::arg("quantity"), nb::arg("states").none(), nb::arg("with_gradient"));
  module.def("padded_paths", [](const nb::tuple& arrays, std::size_t n) {
    return with_batch(arrays, [&](const auto& batch) { return best_paths(batch, n); });
  });
}

}  // namespace trellis::python
