#include <algorithm>
#include <array>
#include <cmath>
#include <trellis/models/families/location_scale.hpp>

namespace trellis::detail {

LocationScale fit_location_scale(const WeightedSample& sample, const StandardDensity& density,
                                 LocationScale current, Variable shape, std::size_t state,
                                 UpdateRules& rules) {
  const Moments moments = sample.moments();
  const bool moves = rules.updates("location");
  const bool stretches = rules.updates("scale");

  // The variables are the shift in units of the base's scale, the log of the stretch, and the
  // shape.
  const auto around = [&](LocationScale base) -> Objective {
    return [&, base](std::span<const double> at, std::span<double> gradient) {
      const auto score_at = density(at[2]);
      const double shrink = std::exp(-at[1]);
      double value = -at[1] - std::log(base.scale);
      for (std::size_t i = 0; i < sample.values.size(); ++i) {
        const double share = sample.weights[i] / moments.weight;
        const double z = (((sample.values[i] - base.location) / base.scale) - at[0]) * shrink;
        const Score score = score_at(z);
        value += share * score.value;
        gradient[0] -= share * score.by_z * shrink;
        gradient[1] -= share * ((score.by_z * z) + 1);
        gradient[2] += share * score.by_shape;
      }
      return value;
    };
  };
  const auto value_of = [&](LocationScale guess) {
    std::array<double, 3> gradient{};
    return around(guess)(std::array{0.0, 0.0, guess.shape}, gradient);
  };

  LocationScale matched = current;
  if (moves) matched.location = moments.mean[0];
  if (stretches) {
    matched.scale = std::max(std::sqrt(moments.mean_square_about(matched.location)), rules.floor());
  }
  if (!(value_of(current) > value_of(matched))) current = matched;

  // The variables are well scaled only near the base, so a long move is followed by another.
  for (int round = 0; round < 20; ++round) {
    const double least = std::log(rules.floor() / current.scale);
    shape.start = current.shape;
    const auto best = maximise(around(current), {{0, moves}, {0, stretches, least}, shape});
    const bool floored = stretches && best[1] <= least;
    current = {current.location + (best[0] * current.scale),
               floored ? rules.floor() : current.scale * std::exp(best[1]), best[2]};
    if (std::abs(best[0]) + std::abs(best[1]) < 1) break;
  }
  if (stretches) current.scale = rules.held(state, current.scale, rules.floor());
  return current;
}

}  // namespace trellis::detail
