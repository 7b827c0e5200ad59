#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace trellis {

/// The distributions of one number in every state. It must have
///
///   states()
///   log_density(state, x)     never called on a missing value; minus infinity is a true zero.
///                             If it is a template over the type of x, it also runs in lanes.
///
/// and may have
///
///   name                      a static string, for messages
///   fault(x)                  why a finite x is no legal observation, or an empty string_view
///   highest_count()           says that every whole x from 0 to this is legal, for a quick check
///   prepare(x)                work that all states share; log_density must take its result too
///   sample(state, random)     for simulation
///   expected_value(state)     for forecasts
///   cdf(state, x[, tail])     for intervals and residuals
///   discrete                  a static bool: true if x is a whole number
///   fitted(statistics, rules) the family after one update, for fitting
///   statistics(series, weights)   what `fitted` is given; without it, each state's weighted sample
///   free_parameters(rules)    for AIC and BIC
template <class F>
concept UnivariateFamily = requires(const F& family, std::size_t state, double x) {
  { family.states() } -> std::convertible_to<std::size_t>;
  { family.log_density(state, x) } -> std::convertible_to<double>;
};

/// The distributions of a row of numbers in every state. It must have `states()`, `columns()` and
/// `log_density(state, row)`, where some of the row, but not all, may be missing. Its optional
/// members have the names and arguments of those of Emission.
template <class F>
concept MultivariateFamily =
    requires(const F& family, std::size_t state, std::span<const double> row) {
      { family.states() } -> std::convertible_to<std::size_t>;
      { family.columns() } -> std::convertible_to<std::size_t>;
      { family.log_density(state, row) } -> std::convertible_to<double>;
    };

template <class F>
concept Family = UnivariateFamily<F> || MultivariateFamily<F>;

/// The symbols of a categorical column. An observation is an index into them.
struct Alphabet {
  std::vector<std::string> symbols;
  std::optional<std::size_t> unknown;  ///< The symbol that stands for any that is not listed.
};

/// An illegal observation.
struct Fault {
  std::size_t row;
  std::size_t column;
  std::string cause;  ///< Such as "-1 is not a count (a whole number from 0)".
};

/// Which side of a value a probability is for. One minus the other loses a far tail.
enum class Tail { lower, upper };

enum class Covariance { full, diagonal, tied };

/// Which built-in family to fit when there is no starting model.
struct FamilyChoice {
  /// As in the model file. "gaussian" on several columns means "multivariate_gaussian".
  std::string name = "gaussian";
  /// For each column of the data; empty for a numeric one. Without one, a categorical column's
  /// symbols are "0", "1", .. up to the largest observed.
  std::vector<Alphabet> alphabets;
  Covariance covariance = Covariance::full;  ///< multivariate_gaussian, gaussian_mixture
  std::size_t components = 2;                ///< gaussian_mixture
  std::optional<double> trials;              ///< binomial, which requires it
  std::vector<std::string> parts;            ///< independent: a family's name for each column
};

}  // namespace trellis
