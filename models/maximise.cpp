#include <algorithm>
#include <cmath>
#include <numeric>
#include <trellis/models/linear_algebra.hpp>
#include <trellis/models/maximise.hpp>

namespace trellis::detail {
namespace {

struct Point {
  std::vector<double> at;
  std::vector<double> gradient;
  double value;

  Point(const Objective& objective, std::vector<double> place)
      : at(std::move(place)), gradient(at.size()), value(objective(at, gradient)) {}
};

/// The variables that are free and not pressed against a bound.
std::vector<std::size_t> movable(const Point& point, const std::vector<Variable>& variables) {
  std::vector<std::size_t> indices;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const double bound = point.gradient[i] > 0 ? variables[i].high : variables[i].low;
    if (variables[i].free && point.at[i] != bound) indices.push_back(i);
  }
  return indices;
}

/// Uphill even where the function is not concave. The Hessian is a difference of gradients.
std::vector<double> newton_step(const Objective& objective, const Point& point,
                                const std::vector<std::size_t>& moving) {
  constexpr double nudge = 1e-6;
  Table<double> hessian(moving.size(), moving.size());
  std::vector<double> gradient(moving.size());
  for (std::size_t a = 0; a < moving.size(); ++a) {
    gradient[a] = point.gradient[moving[a]];
    std::vector<double> place = point.at;
    place[moving[a]] += nudge;
    const Point near(objective, std::move(place));
    for (std::size_t b = 0; b < moving.size(); ++b) {
      const double half = (near.gradient[moving[b]] - point.gradient[moving[b]]) / (2 * nudge);
      hessian(a, b) += half;
      hessian(b, a) += half;
    }
  }
  Spectrum curvature(hessian);
  for (double& value : curvature.values) value = std::max(std::abs(value), 1e-9);
  const std::vector<double> solution = curvature.solve(gradient, 0);
  std::vector<double> step(point.at.size());
  for (std::size_t a = 0; a < moving.size(); ++a) step[moving[a]] = solution[a];
  return step;
}

}  // namespace

std::vector<double> maximise(const Objective& objective, const std::vector<Variable>& variables) {
  const auto within_bounds = [&](std::vector<double> place) {
    for (std::size_t i = 0; i < place.size(); ++i) {
      if (variables[i].free) place[i] = std::clamp(place[i], variables[i].low, variables[i].high);
    }
    return place;
  };
  std::vector<double> start(variables.size());
  std::ranges::transform(variables, start.begin(), &Variable::start);
  Point best(objective, within_bounds(start));

  for (int iteration = 0; iteration < 200; ++iteration) {
    const std::vector<std::size_t> moving = movable(best, variables);
    if (moving.empty()) break;
    const std::vector<double> step = newton_step(objective, best, moving);
    const auto moved = [&](double share) {
      std::vector<double> place = best.at;
      for (const std::size_t i : moving) place[i] += share * step[i];
      return within_bounds(std::move(place));
    };
    double longest = 0;
    for (const double change : step) longest = std::max(longest, std::abs(change));
    const double gain = std::inner_product(step.begin(), step.end(), best.gradient.begin(), 0.0);
    if (!(gain > 0)) break;
    // So near the top the value cannot tell better from worse, but the step is still right.
    if (gain < 1e-12) return longest < 1e-3 ? moved(1) : best.at;

    double share = std::min(1.0, 4 / longest);
    Point next(objective, moved(share));
    for (int halvings = 0; !(next.value > best.value); ++halvings) {
      if (halvings == 30) return best.at;
      next = Point(objective, moved(share /= 2));
    }
    best = std::move(next);
  }
  return best.at;
}

}  // namespace trellis::detail
