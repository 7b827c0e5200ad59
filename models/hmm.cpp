#include <algorithm>
#include <cmath>
#include <trellis/errors.hpp>
#include <trellis/models/hmm.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/models/special.hpp>

namespace trellis {
namespace {

void check_shapes(const detail::HmmParts& model) {
  const std::size_t states = model.initial.size();
  detail::check_state_count(states);
  if (model.state_names.size() != states) {
    throw InvalidInput("there are {} state names, but initial has {} entries",
                       model.state_names.size(), states);
  }
  if (model.transition.rows() != states || model.transition.columns() != states) {
    throw InvalidInput("transition is {} by {}; for {} states it must be {} by {}",
                       model.transition.rows(), model.transition.columns(), states, states, states);
  }
  if (model.emission.states() != states) {
    throw InvalidInput("the emission has {} states, but initial has {} entries",
                       model.emission.states(), states);
  }
}

void check_covariates(const TransitionCovariates& covariates, std::size_t states) {
  const auto& [centre, slopes] = covariates;
  if (centre.empty() && slopes.empty()) return;
  if (centre.empty() || !std::ranges::all_of(centre, [](double x) { return std::isfinite(x); })) {
    throw InvalidInput("the centre of the transition covariates needs a finite number for each");
  }
  if (slopes.size() != states) {
    throw InvalidInput("there are {} tables of transition slopes; each of the {} states needs one",
                       slopes.size(), states);
  }
  for (std::size_t from = 0; from < states; ++from) {
    const std::string key = fmt::format("transition slopes[{}]", from);
    detail::check_parameter(key, slopes[from], states, detail::Domain::real);
    if (slopes[from].columns() != centre.size()) {
      throw InvalidInput("{} has rows of {}, but the centre has {} covariates", key,
                         slopes[from].columns(), centre.size());
    }
  }
}

}  // namespace

Hmm::Hmm(std::vector<double> initial, Table<double> transition, Emission emission,
         std::vector<std::string> state_names, TransitionCovariates covariates) {
  if (state_names.empty()) state_names = detail::numbered(initial.size());
  detail::HmmParts model{std::move(initial), std::move(transition), std::move(emission),
                         std::move(state_names), std::move(covariates)};
  check_shapes(model);
  check_covariates(model.covariates, model.initial.size());
  detail::check_distinct("state name", model.state_names);

  detail::check_probabilities(model.initial, "initial", model.warnings);
  for (std::size_t from = 0; from < model.initial.size(); ++from) {
    detail::check_probabilities(model.transition.row(from),
                                "transition row " + detail::in_quotes(model.state_names[from]),
                                model.warnings);
  }
  for (std::string& warning : model.emission.warnings()) {
    model.warnings.push_back(std::move(warning));
  }

  model.log_initial = model.initial;
  model.log_transition = model.transition;
  for (double& entry : model.log_initial) entry = std::log(entry);
  for (double& entry : model.log_transition.entries()) entry = std::log(entry);
  parts_ = std::make_shared<const detail::HmmParts>(std::move(model));
}

const std::vector<std::string>& Hmm::column_names() const {
  static const std::vector<std::string> none;
  return column_names_ ? *column_names_ : none;
}

Hmm Hmm::with_column_names(std::vector<std::string> names) const {
  detail::check_distinct("column", names);
  if (!names.empty() && names.size() != columns()) {
    throw InvalidInput("columns has {} names, but the model takes {}", names.size(), columns());
  }
  Hmm model = *this;
  model.column_names_ = std::make_shared<const std::vector<std::string>>(std::move(names));
  return model;
}

Hmm Hmm::with_durations(Durations durations) const {
  if (has_covariates()) {
    throw InvalidInput("a model cannot have both durations and transition covariates");
  }
  std::vector<bool> absorbing;
  for (std::size_t state = 0; state < states(); ++state) {
    const auto row = transition().row(state);
    absorbing.push_back(row[state] > 0);
    if (absorbing.back() && std::ranges::count(row, 0) + 1 < std::ssize(row)) {
      throw InvalidInput(
          "the transition from {} to itself is {}; as the durations say how long a state lasts, it "
          "must be 0, or 1 for a state that never ends",
          detail::in_quotes(state_names()[state]), row[state]);
    }
  }
  std::vector<std::string> warnings = parts_->warnings;
  detail::check_durations(durations, state_names(), warnings);
  Stages stages(durations, std::move(absorbing));
  Hmm model = *this;
  model.timing_ = std::make_shared<const Timing>(
      Timing{std::move(durations), std::move(stages), std::move(warnings)});
  return model;
}

Hmm Hmm::without_durations() const {
  Hmm model = *this;
  model.timing_ = nullptr;
  return model;
}

const Durations& Hmm::durations() const {
  if (!has_durations()) throw InvalidInput("the model has no durations");
  return timing_->durations;
}

const Stages& Hmm::stages() const {
  static const Stages trivial;
  return has_durations() ? timing_->stages : trivial;
}

Table<double> Hmm::transition_into(std::span<const double> row) const {
  Table<double> result = transition();
  if (!has_covariates()) return result;
  if (row.size() != columns()) {
    throw InvalidInput("the row has {} columns, but the model needs {}", row.size(), columns());
  }
  for (std::size_t from = 0; from < states(); ++from) {
    const double shift = parts_->log_normaliser(row, from);
    for (std::size_t to = 0; to < states(); ++to) {
      result(from, to) = std::exp(parts_->logit(row, from, to) - shift);
    }
  }
  return result;
}

std::optional<Fault> Hmm::find_fault(const Series& series) const {
  if (auto fault = emission().find_fault(series)) return fault;
  const std::size_t first = emission().columns();
  auto fault = detail::find_unusable_covariate(series.some_columns(first, columns() - first));
  if (fault) fault->column += first;
  return fault;
}

void Hmm::check(const Series& series, std::span<const std::size_t> lengths) const {
  detail::check_not_empty(series);
  if (series.columns() != columns()) {
    throw InvalidInput("the data has {} columns, but the model needs {}", series.columns(),
                       columns());
  }
  if (const auto fault = find_fault(series)) detail::refuse(*fault, series, lengths);
}

HmmChain Hmm::unchecked_chain(Series series) const {
  if (has_durations()) {
    throw InvalidInput(
        "the model has durations, so it needs semi_markov_chain, semi_markov_batch or "
        "SemiMarkovFeed");
  }
  return {parts_, std::move(series)};
}

HmmChain Hmm::chain(Series series) const {
  check(series, {});
  return unchecked_chain(std::move(series));
}

Batch<HmmChain> Hmm::batch(const Sequences& sequences) const {
  Batch<HmmChain> result(unchecked_chain(sequences.series()), sequences.lengths());
  check(sequences.series(), sequences.lengths());
  return result;
}

Batch<HmmChain> Hmm::batch(Series series, std::vector<std::size_t> lengths) const {
  return batch({std::move(series), std::move(lengths)});
}

namespace detail {

void check_not_empty(const Series& series) {
  if (series.rows() == 0) throw InvalidInput("the data is empty; it needs at least one step");
}

void refuse(const Fault& fault, const Series& series, std::span<const std::size_t> lengths) {
  std::size_t sequence = 0;
  std::size_t step = fault.row;
  while (sequence + 1 < lengths.size() && step >= lengths[sequence]) step -= lengths[sequence++];
  throw InvalidInput(
      "{}step {}{}: {}", lengths.size() > 1 ? fmt::format("sequence {}, ", sequence) : "", step,
      series.columns() > 1 ? fmt::format(", column {}", fault.column) : "", fault.cause);
}

double HmmParts::logit(std::span<const double> row, std::size_t from, std::size_t to) const {
  const auto values = row.last(covariates.centre.size());
  double sum = log_transition(from, to);
  for (std::size_t i = 0; i < values.size(); ++i) {
    sum += covariates.slopes[from](to, i) * (values[i] - covariates.centre[i]);
  }
  return sum;
}

double HmmParts::log_normaliser(std::span<const double> row, std::size_t from) const {
  return log_sum(initial.size(), [&](std::size_t to) { return logit(row, from, to); });
}

}  // namespace detail
}  // namespace trellis
