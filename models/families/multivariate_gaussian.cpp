#include <algorithm>
#include <cmath>
#include <map>
#include <trellis/models/families/multivariate_gaussian.hpp>
#include <trellis/models/linear_algebra.hpp>

namespace trellis {
namespace {

void check_covariance(const Table<double>& matrix, std::size_t state, std::size_t columns,
                      Covariance structure) {
  if (matrix.rows() != columns || matrix.columns() != columns) {
    throw InvalidInput("covariance of state {} is {} by {}, but the mean has {} columns", state,
                       matrix.rows(), matrix.columns(), columns);
  }
  for (std::size_t a = 0; a < columns; ++a) {
    for (std::size_t b = 0; b < columns; ++b) {
      const auto refuse = [&](std::string_view rule) {
        throw InvalidInput("covariance of state {} has {} at [{}][{}]; it must be {}", state,
                           matrix(a, b), a, b, rule);
      };
      const double scale = std::sqrt(std::abs(matrix(a, a))) * std::sqrt(std::abs(matrix(b, b)));
      if (!std::isfinite(matrix(a, b))) refuse("finite");
      if (std::abs(matrix(a, b) - matrix(b, a)) > 1e-9 * scale) refuse("symmetric");
      if (structure == Covariance::diagonal && a != b && matrix(a, b) != 0) refuse("diagonal");
    }
  }
}

/// Raises the variance in every direction to the floor. Returns whether any was below it.
bool hold_at_floor(Table<double>& covariance, bool diagonal, const UpdateRules& rules) {
  const std::size_t columns = covariance.rows();
  // The second term keeps the result far enough from singular for a Cholesky factor.
  std::vector<double> unit(columns);
  for (std::size_t a = 0; a < columns; ++a) {
    unit[a] = std::max(rules.floor(a), 1e-6 * std::sqrt(covariance(a, a)));
  }
  if (diagonal) {
    bool held = false;
    for (std::size_t a = 0; a < columns; ++a) {
      const double variance = covariance(a, a);
      held |= variance < unit[a] * unit[a];
      std::ranges::fill(covariance.row(a), 0);
      covariance(a, a) = std::max(variance, unit[a] * unit[a]);
    }
    return held;
  }
  Table<double> scaled = covariance;
  for (std::size_t a = 0; a < columns; ++a) {
    for (std::size_t b = 0; b < columns; ++b) scaled(a, b) /= unit[a] * unit[b];
  }
  detail::Spectrum spectrum(scaled);
  if (spectrum.values.front() >= 1) return false;
  for (double& value : spectrum.values) value = std::max(value, 1.0);
  covariance = spectrum.matrix();
  for (std::size_t a = 0; a < columns; ++a) {
    for (std::size_t b = 0; b < columns; ++b) covariance(a, b) *= unit[a] * unit[b];
  }
  return true;
}

/// Adds the scatter about `centre`, divided by `weight`.
void add_scatter(Table<double>& sum, const Moments& moments, std::span<const double> centre,
                 double weight) {
  for (std::size_t a = 0; a < centre.size(); ++a) {
    for (std::size_t b = 0; b < centre.size(); ++b) {
      const double shift = (moments.mean[a] - centre[a]) * (moments.mean[b] - centre[b]);
      sum(a, b) += (moments.scatter(a, b) + (moments.weight * shift)) / weight;
    }
  }
}

Table<double> times_transpose(const Table<double>& left, const Table<double>& right) {
  Table<double> product(left.rows(), right.rows());
  for (std::size_t a = 0; a < left.rows(); ++a) {
    for (std::size_t b = 0; b < right.rows(); ++b) {
      for (std::size_t i = 0; i < left.columns(); ++i) product(a, b) += left(a, i) * right(b, i);
    }
  }
  return product;
}

}  // namespace

/// What each state says of partly missing rows, worked out once for each pattern of gaps.
class MultivariateGaussian::Marginals {
 public:
  explicit Marginals(const MultivariateGaussian& family)
      : family_(family), gaps_(family.columns()), offsets_(family.columns()) {}

  double log_density(std::size_t state, std::span<const double> row) {
    return family_.log_density_of<double>(look_up(state, row).whitening, offsets_);
  }

  /// Sets `moments` to the mean and scatter of the whole row, given its observed part.
  void complete(std::size_t state, std::span<const double> row, double weight, Moments& moments) {
    Marginal& marginal = look_up(state, row);
    const Table<double>& covariance = family_.parameters_.covariance[state];
    const Table<double>& lower = marginal.whitening.lower;
    if (marginal.loading.rows() == 0) {
      marginal.loading = times_transpose(covariance, lower);
      marginal.explained = times_transpose(marginal.loading, marginal.loading);
    }
    moments.weight = weight;
    for (std::size_t a = 0; a < row.size(); ++a) {
      moments.mean[a] = gaps_[a] ? family_.parameters_.mean(state, a) : row[a];
    }
    for (std::size_t a = 0; a < row.size(); ++a) {
      double z = 0;
      for (std::size_t b = 0; b <= a; ++b) z += lower(a, b) * offsets_[b];
      for (std::size_t b = 0; b < row.size(); ++b) {
        if (gaps_[b]) moments.mean[b] += marginal.loading(b, a) * z;
        const double left = covariance(a, b) - marginal.explained(a, b);
        moments.scatter(a, b) = gaps_[a] && gaps_[b] ? weight * left : 0;
      }
    }
  }

 private:
  struct Marginal {
    Whitening whitening;
    Table<double> loading;    ///< The covariance of the row with its whitened part.
    Table<double> explained;  ///< The part of the covariance that this accounts for.
  };

  /// Also sets `gaps_` and `offsets_` for the row.
  Marginal& look_up(std::size_t state, std::span<const double> row) {
    for (std::size_t a = 0; a < row.size(); ++a) {
      gaps_[a] = is_missing(row[a]);
      offsets_[a] = gaps_[a] ? 0 : row[a] - family_.parameters_.mean(state, a);
    }
    if (known_.size() > most_patterns) known_.clear();
    Marginal& marginal = known_.try_emplace(gaps_, family_.states()).first->second[state];
    if (marginal.whitening.lower.rows() == 0) marginal.whitening = family_.whitening(state, row);
    return marginal;
  }

  static constexpr std::size_t most_patterns = 256;

  const MultivariateGaussian& family_;
  std::vector<bool> gaps_;
  std::vector<double> offsets_;
  std::map<std::vector<bool>, std::vector<Marginal>> known_;
};

MultivariateGaussian::MultivariateGaussian(Table<double> mean,
                                           std::vector<Table<double>> covariance,
                                           Covariance structure)
    : Parametrised({std::move(mean), std::move(covariance), structure}) {
  detail::check_parameter("mean", parameters_.mean, states(), detail::Domain::real);
  const std::vector<Table<double>>& matrices = parameters_.covariance;
  if (matrices.size() != states()) {
    throw InvalidInput("covariance has {} matrices; it needs one for each of the {} states",
                       matrices.size(), states());
  }
  for (std::size_t state = 0; state < states(); ++state) {
    check_covariance(matrices[state], state, columns(), structure);
    if (structure == Covariance::tied && matrices[state] != matrices[0]) {
      throw InvalidInput("covariance of state {} differs from that of state 0, but they are tied",
                         state);
    }
    whitenings_.push_back(whitening(state, parameters_.mean.row(state)));
    roots_.push_back(detail::inverse_of_lower(whitenings_.back().lower));
  }
}

MultivariateGaussian MultivariateGaussian::placeholder(std::size_t states, const Series& series,
                                                       const FamilyChoice& choice) {
  Table<double> mean(states, series.columns());
  Table<double> covariance(series.columns(), series.columns());
  const Table<double> ones(series.rows(), 1, 1);
  for (std::size_t column = 0; column < series.columns(); ++column) {
    const Moments all = weighted_moments(series.some_columns(column, 1), ones)[0];
    // The data is checked against the placeholder, so it may still hold infinities.
    const double variance = all.mean_square_about(all.mean[0]);
    covariance(column, column) = std::isnormal(variance) ? variance : 1;
    for (std::size_t state = 0; state < states; ++state) {
      mean(state, column) = std::isfinite(all.mean[0]) ? all.mean[0] : 0;
    }
  }
  return {std::move(mean), std::vector(states, covariance), choice.covariance};
}

MultivariateGaussian::Whitening MultivariateGaussian::whitening(std::size_t state,
                                                                std::span<const double> row) const {
  // A missing column is made independent of the rest, which leaves their factor as it should be.
  Table<double> covariance = parameters_.covariance[state];
  for (std::size_t a = 0; a < columns(); ++a) {
    if (!is_missing(row[a])) continue;
    for (std::size_t b = 0; b < columns(); ++b)
      covariance(a, b) = covariance(b, a) = a == b ? 1 : 0;
  }
  const auto root = detail::cholesky(covariance);
  if (!root) throw InvalidInput("covariance of state {} is not positive definite", state);
  Whitening result{detail::inverse_of_lower(*root), 0};
  for (std::size_t a = 0; a < columns(); ++a) {
    if (is_missing(row[a])) {
      result.lower(a, a) = 0;
    } else {
      result.peak -= std::log((*root)(a, a)) + detail::log_sqrt_two_pi;
    }
  }
  return result;
}

double MultivariateGaussian::log_density(std::size_t state, std::span<const double> row) const {
  return detail::one_log_density(*this, state, row);
}

void MultivariateGaussian::fill(const DensityRequest& request) const {
  detail::run<Isa::dispatched>(Densities{*this, request});
  std::optional<Marginals> marginals;
  for (std::size_t index = 0; index < request.steps.size(); ++index) {
    const auto row = request.series.row(request.steps[index]).first(columns());
    if (std::ranges::none_of(row, is_missing)) continue;
    if (!marginals) marginals.emplace(*this);
    for (std::size_t k = 0; k < request.states; ++k) {
      request.block(index, k) = marginals->log_density(request.first_state + k, row);
    }
  }
}

void MultivariateGaussian::sample(std::size_t state, Random& random, std::span<double> row) const {
  std::ranges::copy(parameters_.mean.row(state), row.begin());
  for (std::size_t b = 0; b < columns(); ++b) {
    const double z = draw_normal(random);
    for (std::size_t a = b; a < columns(); ++a) row[a] += roots_[state](a, b) * z;
  }
}

double MultivariateGaussian::cdf(std::size_t state, std::span<const double> row, std::size_t column,
                                 Tail tail) const {
  const double sd = std::sqrt(parameters_.covariance[state](column, column));
  return detail::normal_cdf((row[column] - parameters_.mean(state, column)) / sd, tail);
}

EmissionStatistics MultivariateGaussian::statistics(const Series& series,
                                                    const Table<double>& weights) const {
  std::vector<Moments> moments = weighted_moments(series, weights);
  Marginals marginals(*this);
  Moments completed = moments.front();
  for (std::size_t step = 0; step < series.rows(); ++step) {
    const auto row = series.row(step);
    if (std::ranges::none_of(row, is_missing) || std::ranges::all_of(row, is_missing)) continue;
    for (std::size_t state = 0; state < states(); ++state) {
      if (weights(step, state) == 0) continue;
      marginals.complete(state, row, weights(step, state), completed);
      moments[state].merge(completed);
    }
  }
  return {.moments = std::move(moments)};
}

MultivariateGaussian MultivariateGaussian::fitted(const EmissionStatistics& statistics,
                                                  UpdateRules& rules) const {
  Parameters next = parameters_;
  const std::vector<std::size_t> visited = statistics.visited();
  const auto pooled_covariance = [&](std::span<const std::size_t> group) {
    double weight = 0;
    for (const std::size_t state : group) weight += statistics.moments[state].weight;
    Table<double> sum(columns(), columns());
    for (const std::size_t state : group) {
      add_scatter(sum, statistics.moments[state], next.mean.row(state), weight);
    }
    if (hold_at_floor(sum, next.structure == Covariance::diagonal, rules)) {
      rules.collapsed.insert(group.begin(), group.end());
    }
    return sum;
  };

  if (rules.updates("mean")) {
    for (const std::size_t state : visited) {
      std::ranges::copy(statistics.moments[state].mean, next.mean.row(state).begin());
    }
  }
  if (rules.updates("covariance") && !visited.empty()) {
    if (next.structure == Covariance::tied) {
      std::ranges::fill(next.covariance, pooled_covariance(visited));
    } else {
      for (const std::size_t state : visited)
        next.covariance[state] = pooled_covariance({&state, 1});
    }
  }
  return {std::move(next.mean), std::move(next.covariance), next.structure};
}

std::size_t MultivariateGaussian::free_parameters(const UpdateRules& rules) const {
  const std::size_t matrices = parameters_.structure == Covariance::tied ? 1 : states();
  const std::size_t entries =
      parameters_.structure == Covariance::diagonal ? columns() : columns() * (columns() + 1) / 2;
  return (states() * columns() * rules.updated({"mean"})) +
         (matrices * entries * rules.updated({"covariance"}));
}

}  // namespace trellis
