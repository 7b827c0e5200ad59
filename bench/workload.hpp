#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <random>
#include <trellis/models/families/gaussian.hpp>
#include <trellis/models/hmm.hpp>
#include <vector>

namespace trellis::bench {

/// A model with overlapping states that stays put four times in five, and data drawn from it.
struct Workload {
  std::size_t states;
  std::vector<std::size_t> lengths;
  std::vector<double> initial, mean, sd, data;
  Table<double> transition;

  Workload(std::size_t state_count, std::size_t length, std::size_t sequences)
      : states(state_count),
        lengths(sequences, length),
        initial(states, 1.0 / static_cast<double>(states)),
        transition(states, states) {
    std::mt19937_64 random(states);
    std::uniform_real_distribution<> uniform(0.5, 1.5);
    std::vector<std::discrete_distribution<std::size_t>> moves;
    for (std::size_t from = 0; from < states; ++from) {
      const auto row = transition.row(from);
      std::ranges::generate(row, [&] { return uniform(random); });
      const double sum = std::accumulate(row.begin(), row.end(), 0.0);
      for (double& entry : row) entry *= 0.2 / sum;
      row[from] += 0.8;
      moves.emplace_back(row.begin(), row.end());
      mean.push_back(8.0 * static_cast<double>(from) / static_cast<double>(states));
      sd.push_back(uniform(random));
    }
    std::normal_distribution<> noise;
    for (std::size_t state = 0; data.size() < sequences * length;) {
      state = moves[state](random);
      data.push_back(mean[state] + (sd[state] * noise(random)));
    }
  }

  Hmm model() const { return {initial, transition, Gaussian(mean, sd)}; }
};

}  // namespace trellis::bench
