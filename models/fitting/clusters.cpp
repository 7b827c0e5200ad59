#include <algorithm>
#include <cmath>
#include <numeric>
#include <trellis/models/fitting/clusters.hpp>

namespace trellis::detail {
namespace {

/// One number for each step, of order 1. A missing observation has the value of an average one.
using Feature = std::vector<double>;

/// Centres are found from this many steps at most.
constexpr std::size_t sample_size = 10'000;

enum class Recipe { values, local_levels, local_spreads, drawn_centres };

std::vector<std::size_t> sampled_steps(std::size_t steps, Random& random) {
  std::vector<std::size_t> sample(std::min(steps, sample_size));
  for (std::size_t i = 0; i < sample.size(); ++i) {
    sample[i] = steps > sample_size ? random() % steps : i;
  }
  return sample;
}

template <class Function>
Feature centred(const Series& column, Function function) {
  Feature feature(column.rows(), missing);
  double sum = 0;
  double count = 0;
  for (std::size_t step = 0; step < feature.size(); ++step) {
    if (is_missing(column(step))) continue;
    sum += feature[step] = function(column(step));
    ++count;
  }
  for (double& value : feature) value = is_missing(value) ? 0 : value - (sum / count);
  return feature;
}

Feature standardised(Feature feature) {
  const double square = std::inner_product(feature.begin(), feature.end(), feature.begin(), 0.0);
  const double sd = std::sqrt(square / static_cast<double>(feature.size()));
  for (double& value : feature) value = std::isnormal(sd) ? value / sd : 0;
  return feature;
}

/// Unlike the values themselves, ranks are not dominated by an outlier.
Feature ranks(const Series& column, Random& random) {
  std::vector<double> sorted;
  for (const std::size_t step : sampled_steps(column.rows(), random)) {
    if (!is_missing(column(step))) sorted.push_back(column(step));
  }
  std::ranges::sort(sorted);
  std::vector<double> knots;
  for (std::size_t i = 0; i < sorted.size(); i += 1 + (sorted.size() / 128))
    knots.push_back(sorted[i]);
  return standardised(centred(column, [&](double x) {
    const auto [first, end] = std::ranges::equal_range(knots, x);
    return static_cast<double>((first - knots.begin()) + (end - knots.begin()));
  }));
}

void add_symbols(std::vector<Feature>& features, const Series& column, std::size_t symbols,
                 Random& random) {
  // A large alphabet gets random coordinates in place of an indicator for each symbol.
  constexpr std::size_t most_features = 8;
  std::vector<double> coordinate(symbols);
  for (std::size_t axis = 0; axis < std::min(symbols, most_features); ++axis) {
    for (std::size_t symbol = 0; symbol < symbols; ++symbol) {
      coordinate[symbol] = symbols > most_features ? draw_normal(random) / 3 : symbol == axis;
    }
    features.push_back(centred(column, [&](double x) { return coordinate[static_cast<int>(x)]; }));
  }
}

std::vector<Feature> features_of(const Emission& emission, const Series& series, Recipe recipe,
                                 Random& random) {
  std::vector<Feature> features;
  for (std::size_t index = 0; index < emission.modelled_columns(); ++index) {
    const Series column = series.some_columns(index, 1);
    if (const Alphabet* alphabet = emission.alphabet(index)) {
      add_symbols(features, column, alphabet->symbols.size(), random);
    } else if (emission.is_circular(index)) {
      features.push_back(centred(column, [](double x) { return std::cos(x); }));
      features.push_back(centred(column, [](double x) { return std::sin(x); }));
    } else if (recipe == Recipe::values) {
      features.push_back(standardised(centred(column, [](double x) { return x; })));
    } else {
      features.push_back(ranks(column, random));
      if (recipe != Recipe::local_spreads) continue;
      Feature spread = features.back();
      for (double& value : spread) value = 3 * std::abs(value);
      features.push_back(std::move(spread));
    }
  }
  return features;
}

/// An exponential average run both ways, so that it does not lag.
void smooth(Feature& feature, double window) {
  for (std::size_t t = 1; t < feature.size(); ++t) {
    feature[t] = std::lerp(feature[t - 1], feature[t], 1 / window);
  }
  for (std::size_t t = feature.size() - 1; t-- > 0;) {
    feature[t] = std::lerp(feature[t + 1], feature[t], 1 / window);
  }
}

class KMeans {
 public:
  /// Draws centres from the points, favouring those far from the centres so far.
  KMeans(const std::vector<Feature>& features, std::size_t count, Random& random)
      : features_(features), sample_(sampled_steps(features[0].size(), random)) {
    std::vector<double> gaps(sample_.size(), 1);
    while (centres_.size() < count) {
      const std::size_t step = sample_[draw_index(random, gaps)];
      std::vector<double>& centre = centres_.emplace_back();
      for (const Feature& feature : features) centre.push_back(feature[step]);
      for (std::size_t i = 0; i < gaps.size(); ++i) {
        const double gap = distance(sample_[i], centre);
        gaps[i] = centres_.size() == 1 ? gap : std::min(gaps[i], gap);
      }
    }
  }

  /// Lloyd's iteration.
  void settle() {
    for (int round = 0; round < 30; ++round) {
      std::vector sums(centres_.size(), std::vector<double>(features_.size()));
      std::vector<double> sizes(centres_.size());
      for (const std::size_t step : sample_) {
        const State state = nearest(step);
        ++sizes[state];
        for (std::size_t f = 0; f < features_.size(); ++f) sums[state][f] += features_[f][step];
      }
      for (std::size_t state = 0; state < sums.size(); ++state) {
        for (double& sum : sums[state]) sum /= std::max(sizes[state], 1.0);
        if (sizes[state] == 0) sums[state] = centres_[state];
      }
      if (sums == centres_) return;
      centres_ = std::move(sums);
    }
  }

  /// Numbered in order of the first feature.
  std::vector<State> labels() {
    std::ranges::sort(centres_);
    std::vector<State> states(features_[0].size());
    for (std::size_t step = 0; step < states.size(); ++step) states[step] = nearest(step);
    return states;
  }

 private:
  double distance(std::size_t step, const std::vector<double>& centre) const {
    double sum = 0;
    for (std::size_t f = 0; f < centre.size(); ++f) {
      const double gap = features_[f][step] - centre[f];
      sum += gap * gap;
    }
    return sum;
  }

  State nearest(std::size_t step) const {
    const auto best = std::ranges::min_element(
        centres_, {}, [&](const std::vector<double>& centre) { return distance(step, centre); });
    return static_cast<State>(best - centres_.begin());
  }

  const std::vector<Feature>& features_;
  std::vector<std::size_t> sample_;
  std::vector<std::vector<double>> centres_;
};

}  // namespace

std::vector<State> cluster_steps(const Emission& emission, const Series& series, std::size_t start,
                                 Random& random) {
  const auto recipe = static_cast<Recipe>(start % 4);
  std::vector<Feature> features = features_of(emission, series, recipe, random);
  const double widest = std::clamp(static_cast<double>(series.rows()) / 20, 2.0, 200.0);
  const double window = std::pow(widest, draw_uniform(random));
  for (Feature& feature : features) {
    if (recipe == Recipe::local_levels || recipe == Recipe::local_spreads) smooth(feature, window);
    const double emphasis = start < 4 ? 1 : std::exp(draw_normal(random) / 2);
    for (double& value : feature) value *= emphasis;
  }
  KMeans clusters(features, emission.states(), random);
  if (recipe != Recipe::drawn_centres) clusters.settle();
  return clusters.labels();
}

std::vector<State> cut_sequences(const std::vector<std::size_t>& lengths, std::size_t states,
                                 std::size_t start, Random& random) {
  std::vector<double> ends(states, 1 / static_cast<double>(states));
  if (start > 0) ends = draw_dirichlet(random, std::vector<double>(states, 1));
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<State> labels;
  for (const std::size_t length : lengths) {
    State state = 0;
    for (std::size_t step = 0; step < length; ++step) {
      labels.push_back(state);
      const double done = static_cast<double>(step + 1) / static_cast<double>(length);
      if (state + 1 < states && done >= ends[state]) ++state;
    }
  }
  return labels;
}

}  // namespace trellis::detail
