// A family of one's own, which is vectorised and fitted.
// Prints: means 0.0 and 5.0
#include <fmt/format.h>

#include <trellis/models/fit.hpp>
#include <vector>

/// Gaussian with unit variance, less its constant.
struct UnitNormal {
  std::vector<double> mean;

  std::size_t states() const { return mean.size(); }

  template <trellis::Number N>
  N log_density(std::size_t state, N x) const {
    return -0.5 * (x - mean[state]) * (x - mean[state]);
  }

  UnitNormal fitted(const trellis::EmissionStatistics& seen,
                    const trellis::UpdateRules& /*rules*/) const {
    UnitNormal next = *this;
    for (const std::size_t state : seen.visited()) {
      next.mean[state] = seen.samples[state].moments().mean[0];
    }
    return next;
  }
};

int main() {
  const trellis::Hmm start({0.5, 0.5}, {{0.9, 0.1}, {0.1, 0.9}}, UnitNormal{{1, 3}});
  const std::vector<double> data{0.4, -0.3, -0.05, 5.5, trellis::missing, 4.5};
  const trellis::Hmm model = trellis::fit(start, data).model;

  const std::vector<double>& mean = model.emission().as<UnitNormal>()->mean;
  fmt::print("means {:.1f} and {:.1f}\n", mean[0], mean[1]);
}
