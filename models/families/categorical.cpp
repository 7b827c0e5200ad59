#include <algorithm>
#include <cmath>
#include <numeric>
#include <trellis/models/families/categorical.hpp>
#include <trellis/models/weighted_sums.hpp>

namespace trellis {

Categorical::Categorical(Table<double> probabilities, std::vector<std::string> symbols,
                         std::optional<std::string> unknown)
    : Parametrised({std::move(probabilities), std::move(symbols), std::move(unknown)}) {
  auto& [table, names, catch_all] = parameters_;
  detail::check_state_count(states());
  if (names.empty()) names = detail::numbered(table.columns());
  if (names.size() != table.columns()) {
    throw InvalidInput("there are {} symbols, but each row of probabilities has {} entries",
                       names.size(), table.columns());
  }
  detail::check_distinct("symbol", names);
  for (std::size_t state = 0; state < states(); ++state) {
    detail::check_probabilities(table.row(state), fmt::format("probabilities row {}", state),
                                warnings_);
  }
  alphabet_.symbols = names;
  if (catch_all) {
    alphabet_.unknown = std::ranges::find(names, *catch_all) - names.begin();
    if (alphabet_.unknown == names.size()) {
      throw InvalidInput("unknown is {}; it must be one of the symbols",
                         detail::in_quotes(*catch_all));
    }
  }
  fault_ = fmt::format("is an unknown symbol; an index must be a whole number from 0 to {}",
                       names.size() - 1);
  tabulate();
}

Categorical Categorical::placeholder(std::size_t states, const Series& series,
                                     const FamilyChoice& choice) {
  Alphabet alphabet = choice.alphabets.empty() ? Alphabet{} : choice.alphabets.front();
  if (alphabet.symbols.empty()) {
    const double largest = detail::largest_count(series);
    if (largest >= 1e7) {
      throw InvalidInput("the data holds {}; without an alphabet, symbols must be below 1e7",
                         largest);
    }
    alphabet.symbols = detail::numbered(static_cast<std::size_t>(largest) + 1);
  }
  const std::size_t count = alphabet.symbols.size();
  std::optional<std::string> unknown;
  if (alphabet.unknown) unknown = alphabet.symbols.at(*alphabet.unknown);
  return Categorical(Table<double>(states, count, 1 / static_cast<double>(count)),
                     std::move(alphabet.symbols), std::move(unknown));
}

void Categorical::tabulate() {
  detail::Buffer<double> entries(symbols() * states());
  for (std::size_t state = 0; state < states(); ++state) {
    for (std::size_t symbol = 0; symbol < symbols(); ++symbol) {
      entries[(symbol * states()) + state] = parameters_.probabilities(state, symbol);
    }
  }
  weights_ = {symbols(), entries};
  for (double& entry : entries) entry = std::log(entry);
  logs_ = {symbols(), std::move(entries)};
}

void Categorical::fill(const DensityRequest& request) const {
  detail::run<Isa::dispatched>(Densities{logs_, 0, request});
}

bool Categorical::fill_weights(const DensityRequest& request) const {
  detail::run<Isa::dispatched>(Densities{weights_, 1, request});
  return true;
}

double Categorical::cdf(std::size_t state, double x) const {
  const double count = std::clamp(std::floor(x) + 1, 0.0, static_cast<double>(symbols()));
  const auto below = parameters_.probabilities.row(state).first(static_cast<std::size_t>(count));
  return std::min(1.0, std::accumulate(below.begin(), below.end(), 0.0));
}

EmissionStatistics Categorical::statistics(const Series& series,
                                           const Table<double>& weights) const {
  Table<double> by_symbol(symbols(), states());
  detail::run<Isa::dispatched>(detail::SymbolSumsJob{series, weights, by_symbol});
  Table<double> counts(states(), symbols());
  for (std::size_t state = 0; state < states(); ++state) {
    for (std::size_t symbol = 0; symbol < symbols(); ++symbol) {
      counts(state, symbol) = by_symbol(symbol, state);
    }
  }
  return {.counts = std::move(counts)};
}

Categorical Categorical::fitted(const EmissionStatistics& statistics,
                                const UpdateRules& rules) const {
  Categorical next = *this;
  next.warnings_.clear();
  if (!rules.updates("probabilities")) return next;
  Table<double> counts = statistics.counts;
  for (double& count : counts.entries()) count += rules.pseudocount;
  for (std::size_t state = 0; state < states(); ++state) {
    detail::set_proportional(next.parameters_.probabilities.row(state), counts.row(state));
  }
  next.tabulate();
  return next;
}

double Categorical::smoothed_log_sum() const {
  double sum = 0;
  for (const double entry : std::span(logs_.row(0), symbols() * states()))
    sum += std::isfinite(entry) ? entry : 0;
  return sum;
}

}  // namespace trellis
