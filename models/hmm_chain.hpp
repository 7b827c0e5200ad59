#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <trellis/chain.hpp>
#include <trellis/models/emission.hpp>
#include <trellis/models/series.hpp>
#include <trellis/table.hpp>
#include <utility>
#include <vector>

namespace trellis {

/// Makes transitions depend on covariates z through a multinomial logit: the probability of a move
/// is proportional to transition(from, to) exp(slopes[from].row(to) . (z - centre)), where z is
/// taken from the row of the step moved into.
struct TransitionCovariates {
  std::vector<double> centre;         ///< For each covariate; empty if there are none.
  std::vector<Table<double>> slopes;  ///< For each state moved from: to by covariate.
};

namespace detail {

/// What a model shares with its chains.
struct HmmParts {
  std::vector<double> initial;
  Table<double> transition;
  Emission emission;
  std::vector<std::string> state_names;
  TransitionCovariates covariates;
  std::vector<double> log_initial;
  Table<double> log_transition;
  std::vector<std::string> warnings;

  /// The log-probability of a move into a step with this row is `logit` - `log_normaliser`.
  double logit(std::span<const double> row, std::size_t from, std::size_t to) const;
  double log_normaliser(std::span<const double> row, std::size_t from) const;
};

}  // namespace detail

/// A model and its data as a chain, made by `Hmm::chain`.
class HmmChain {
 public:
  HmmChain(std::shared_ptr<const detail::HmmParts> model, Series series)
      : model_(std::move(model)), series_(std::move(series)) {}

  const Series& series() const { return series_; }

  std::size_t length() const { return series_.rows(); }
  std::size_t states(std::size_t /*step*/) const { return model_->initial.size(); }
  bool thread_safe() const { return true; }
  bool constant_transitions() const { return model_->covariates.centre.empty(); }
  double initial(std::size_t state) const { return model_->log_initial[state]; }

  double unary(std::size_t step, std::size_t state) const {
    return model_->emission.log_density(state, series_.row(step));
  }
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    model_->emission.fill({series_, steps, 0, model_->initial.size(), block});
  }
  bool fill_weights(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    return model_->emission.fill_weights({series_, steps, 0, model_->initial.size(), block});
  }

  double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
    return logit(step, from, to) - log_normaliser(step, from);
  }
  template <std::invocable<std::size_t, std::size_t, double> Visit>
  void for_each_arc(std::size_t step, Visit visit) const {
    for (std::size_t from = 0; from < model_->initial.size(); ++from) {
      const double shift = log_normaliser(step, from);
      for (std::size_t to = 0; to < model_->initial.size(); ++to) {
        visit(from, to, logit(step, from, to) - shift);
      }
    }
  }

 private:
  double logit(std::size_t step, std::size_t from, std::size_t to) const {
    return constant_transitions() ? model_->log_transition(from, to)
                                  : model_->logit(series_.row(step + 1), from, to);
  }
  double log_normaliser(std::size_t step, std::size_t from) const {
    return constant_transitions() ? 0 : model_->log_normaliser(series_.row(step + 1), from);
  }

  std::shared_ptr<const detail::HmmParts> model_;
  Series series_;
};
static_assert(Chain<HmmChain>);

}  // namespace trellis
