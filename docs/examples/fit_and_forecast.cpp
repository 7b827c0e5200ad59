// From data with no model to a fitted, checked model and a forecast.
// Prints: 2 states, log-likelihood -629.80, converged
// Prints: next year 851, from 607 to 1095
#include <fmt/format.h>

#include <array>
#include <trellis/models/data_file.hpp>
#include <trellis/models/forecast.hpp>
#include <trellis/models/selection.hpp>

int main() {
  const trellis::DataFile nile = trellis::load_data("tests/cases/real/nile/data.csv");

  const std::array<std::size_t, 3> counts{1, 2, 3};
  const auto table = trellis::select_states(counts, {.family = {"gaussian"}}, nile.sequences());
  const trellis::Fit& best = table.candidates[table.best_by_bic].fit;
  fmt::print("{} states, log-likelihood {:.2f}, {}\n", best.model.states(), best.log_likelihood,
             trellis::stop_name(best.stopped));

  const auto next = trellis::forecast(best.model, nile.series(), 1)[0].columns[0];
  fmt::print("next year {:.0f}, from {:.0f} to {:.0f}\n", next.mean, next.lower, next.upper);
}
