#include <fmt/format.h>

#include <cmath>
#include <trellis/errors.hpp>
#include <trellis/models/durations.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/models/special.hpp>

namespace trellis {
namespace {

/// The log of P(count + 1) / P(count). The constant of the distribution is never formed, as it
/// would swamp the digits of a mean that lies far past the maximum.
double log_ratio(const Durations& durations, std::size_t state, double count) {
  const double mean = durations.mean[state] - static_cast<double>(durations.minimum);
  const double poisson = std::log(mean / (count + 1));
  if (durations.family == DurationFamily::poisson) return poisson;
  return poisson + std::log(count + durations.size[state]) - std::log(mean + durations.size[state]);
}

void check_table(Durations& durations, const std::vector<std::string>& state_names,
                 std::vector<std::string>& warnings) {
  Table<double>& table = durations.probabilities;
  const std::size_t width = durations.maximum - durations.minimum + 1;
  if (table.rows() != state_names.size() || table.columns() != width) {
    throw InvalidInput(
        "durations.probabilities is {} by {}; for {} states and durations from {} to {} it must be "
        "{} by {}",
        table.rows(), table.columns(), state_names.size(), durations.minimum, durations.maximum,
        state_names.size(), width);
  }
  for (std::size_t state = 0; state < table.rows(); ++state) {
    detail::check_probabilities(table.row(state),
                                "duration row " + detail::in_quotes(state_names[state]), warnings);
  }
}

void check_means(const Durations& durations, std::size_t states) {
  detail::check_parameter("durations.mean", durations.mean, states, detail::Domain::real);
  for (std::size_t state = 0; state < states; ++state) {
    if (durations.mean[state] < static_cast<double>(durations.minimum)) {
      throw InvalidInput("durations.mean of state {} is {}; it must be at least the minimum, {}",
                         state, durations.mean[state], durations.minimum);
    }
  }
}

}  // namespace

DurationTable::DurationTable(const Durations& durations, std::size_t state)
    : log_probability(durations.maximum + 2, -infinity<double>), log_survival(log_probability) {
  const auto allowed =
      std::span(log_probability).first(durations.maximum + 1).subspan(durations.minimum);
  for (std::size_t count = 0; count < allowed.size(); ++count) {
    if (durations.family == DurationFamily::table) {
      allowed[count] = std::log(durations.probabilities(state, count));
    } else if (count == 0) {
      allowed[count] = 0;
    } else {
      allowed[count] =
          allowed[count - 1] + log_ratio(durations, state, static_cast<double>(count - 1));
    }
  }
  for (std::size_t duration = durations.maximum + 1; duration-- > 0;) {
    const std::array terms{log_probability[duration], log_survival[duration + 1]};
    log_survival[duration] = detail::log_sum(2, [&](std::size_t index) { return terms[index]; });
  }
  const double total = log_survival[0];
  for (double& entry : log_probability) entry -= total;
  for (double& entry : log_survival) entry -= total;
}

double DurationTable::mean() const {
  double sum = 0;
  for (const double entry : std::span(log_survival).subspan(1)) sum += std::exp(entry);
  return sum;
}

void detail::check_duration_bounds(const Durations& durations, std::size_t states) {
  if (durations.minimum == 0 || durations.maximum < durations.minimum) {
    throw InvalidInput(
        "the durations run from {} to {}; the minimum must be at least 1, and the maximum no less",
        durations.minimum, durations.maximum);
  }
  if (durations.maximum > max_stages / states) {
    throw InvalidInput("the maximum duration is {}; with {} states it may be at most {}",
                       durations.maximum, states, max_stages / states);
  }
}

void detail::check_durations(Durations& durations, const std::vector<std::string>& state_names,
                             std::vector<std::string>& warnings) {
  check_duration_bounds(durations, state_names.size());
  const auto takes = [&](std::string_view key, bool wanted, bool given) {
    if (given && !wanted) {
      throw InvalidInput("{} durations take no \"{}\"", duration_family_name(durations.family),
                         key);
    }
    return wanted;
  };
  const bool table = durations.family == DurationFamily::table;
  if (takes("probabilities", table, durations.probabilities.rows() > 0)) {
    check_table(durations, state_names, warnings);
  }
  if (takes("mean", !table, !durations.mean.empty())) check_means(durations, state_names.size());
  if (takes("size", durations.family == DurationFamily::negative_binomial,
            !durations.size.empty())) {
    check_parameter("durations.size", durations.size, state_names.size(), Domain::positive);
  }
}

}  // namespace trellis
