#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <trellis/batch.hpp>
#include <trellis/models/emission.hpp>
#include <trellis/models/hmm_chain.hpp>
#include <trellis/models/series.hpp>
#include <trellis/models/stages.hpp>
#include <trellis/table.hpp>
#include <vector>

namespace trellis {

/// A hidden Markov model. It only supplies a chain; the queries are free functions, as in
/// `viterbi(model.chain(series))`. It is immutable and cheap to copy.
///
/// A row of its data is the emission's columns and then the transition covariates, if any.
/// With durations it is a hidden semi-Markov model, whose chain is in semi_markov.hpp.
class Hmm {
 public:
  /// States are named "0", "1", .. by default. A row of probabilities within 1e-9 of summing to 1
  /// is kept, and one within 0.01 is normalised with a warning. Throws InvalidInput otherwise.
  Hmm(std::vector<double> initial, Table<double> transition, Emission emission,
      std::vector<std::string> state_names = {}, TransitionCovariates covariates = {});

  std::size_t states() const { return parts_->initial.size(); }
  std::size_t columns() const { return emission().columns() + covariates().centre.size(); }
  const std::vector<std::string>& state_names() const { return parts_->state_names; }
  const std::vector<double>& initial() const { return parts_->initial; }
  /// From by to. With covariates, it holds at their centre.
  const Table<double>& transition() const { return parts_->transition; }
  const Emission& emission() const { return parts_->emission; }
  const TransitionCovariates& covariates() const { return parts_->covariates; }
  bool has_covariates() const { return !covariates().centre.empty(); }
  /// How many of the last columns are covariates, of the emission and the transitions together.
  std::size_t covariate_columns() const { return columns() - emission().modelled_columns(); }

  /// None, or one for each column. Tables and data frames that have them all are read by name.
  const std::vector<std::string>& column_names() const;
  /// Throws InvalidInput unless they are distinct and as many as that.
  Hmm with_column_names(std::vector<std::string> names) const;

  /// The model whose states last for these durations, and whose transitions say which state comes
  /// next. Throws InvalidInput on covariates, and unless each transition from a state to itself is
  /// 0, or 1 for a state that never ends.
  Hmm with_durations(Durations durations) const;
  /// The model that takes the same transitions at every step.
  Hmm without_durations() const;
  bool has_durations() const { return timing_ != nullptr; }
  /// Throws InvalidInput if there are none.
  const Durations& durations() const;
  /// Trivial if there are no durations.
  const Stages& stages() const;

  /// What was repaired in the parameters, for the caller to show.
  const std::vector<std::string>& warnings() const {
    return has_durations() ? timing_->warnings : parts_->warnings;
  }

  /// The transitions into a step with this row of data.
  Table<double> transition_into(std::span<const double> row) const;

  /// An illegal value in a series of `columns()` columns, if there is one.
  std::optional<Fault> find_fault(const Series& series) const;

  /// The chain whose paths are the state sequences, scored jointly with the data. It may outlive
  /// the model. Throws InvalidInput on empty data, wrong columns, an illegal observation, or if
  /// the model has durations.
  HmmChain chain(Series series) const;
  Batch<HmmChain> batch(const Sequences& sequences) const;
  Batch<HmmChain> batch(Series series, std::vector<std::size_t> lengths) const;

  /// For data that has already been checked against a model of the same shape.
  HmmChain unchecked_chain(Series series) const;

 private:
  struct Timing {
    Durations durations;
    Stages stages;
    std::vector<std::string> warnings;
  };

  void check(const Series& series, std::span<const std::size_t> lengths) const;

  std::shared_ptr<const detail::HmmParts> parts_;
  std::shared_ptr<const Timing> timing_;
  std::shared_ptr<const std::vector<std::string>> column_names_;
};

namespace detail {

void check_not_empty(const Series& series);

/// Throws InvalidInput that names the sequence, the step and the column.
[[noreturn]] void refuse(const Fault& fault, const Series& series,
                         std::span<const std::size_t> lengths);

}  // namespace detail
}  // namespace trellis
