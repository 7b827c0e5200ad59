#include <algorithm>
#include <trellis/models/statistics.hpp>
#include <trellis/models/weighted_sums.hpp>

namespace trellis {

double Moments::mean_square_about(double centre) const {
  return (scatter(0, 0) / weight) + ((mean[0] - centre) * (mean[0] - centre));
}

void Moments::merge(const Moments& other) {
  if (weight == 0) {
    *this = other;
  } else if (other.weight > 0) {
    const double total = weight + other.weight;
    const double share = other.weight / total;
    for (std::size_t a = 0; a < mean.size(); ++a) {
      for (std::size_t b = 0; b < mean.size(); ++b) {
        const double between = (other.mean[a] - mean[a]) * (other.mean[b] - mean[b]);
        scatter(a, b) += other.scatter(a, b) + (weight * share * between);
      }
    }
    // Stepping from the heavier side keeps its digits when the other is far away and light.
    for (std::size_t a = 0; a < mean.size(); ++a) {
      const double gap = other.mean[a] - mean[a];
      mean[a] = share < 0.5 ? mean[a] + (gap * share) : other.mean[a] - (gap * (weight / total));
    }
    weight = total;
  }
}

std::vector<std::size_t> EmissionStatistics::visited() const {
  std::vector<std::size_t> states;
  for (std::size_t state = 0; state < std::max(moments.size(), samples.size()); ++state) {
    if (moments.empty() ? !samples[state].weights.empty()
                        : moments[state].weight > detail::negligible_weight) {
      states.push_back(state);
    }
  }
  return states;
}

void EmissionStatistics::merge(const EmissionStatistics& other) {
  detail::merge_each(moments, other.moments);
  detail::merge_each(samples, other.samples);
  detail::merge_each(parts, other.parts);
  detail::add_counts(counts, other.counts);
}

void detail::add_counts(Table<double>& total, const Table<double>& more) {
  if (total.rows() == 0) {
    total = more;
  } else {
    for (std::size_t i = 0; i < more.entries().size(); ++i) total.entries()[i] += more.entries()[i];
  }
}

std::vector<Moments> weighted_moments(const Series& series, const Table<double>& weights) {
  return detail::run<Isa::dispatched>(detail::MomentsJob{series, weights});
}

}  // namespace trellis
