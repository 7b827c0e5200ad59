#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <trellis/models/model_file.hpp>
#include <trellis/models/simulate.hpp>
#include <vector>

#include "support/catch.hpp"

namespace trellis::test {

/// Within a tolerance that is relative for large numbers and absolute for small ones.
inline auto near(double wanted, double tolerance) {
  return Catch::Matchers::WithinAbs(wanted, tolerance * std::max(1.0, std::abs(wanted)));
}

inline void check_near(std::span<const double> got, const std::vector<double>& wanted,
                       double tolerance) {
  REQUIRE(got.size() == wanted.size());
  for (std::size_t index = 0; index < got.size(); ++index) {
    CAPTURE(index);
    CHECK_THAT(got[index], near(wanted[index], tolerance));
  }
}

/// Checks that two models in JSON have the same shape and nearly the same numbers.
inline void check_json_near(const nlohmann::json& got, const nlohmann::json& wanted,
                            double tolerance) {
  const nlohmann::json leaves = got.flatten();
  const nlohmann::json wanted_leaves = wanted.flatten();
  CHECK(leaves.size() == wanted_leaves.size());
  for (const auto& leaf : wanted_leaves.items()) {
    CAPTURE(leaf.key());
    if (leaf.value().is_number()) {
      CHECK_THAT(leaves.at(leaf.key()).get<double>(), near(leaf.value(), tolerance));
    } else {
      CHECK(leaves.at(leaf.key()).dump() == leaf.value().dump());
    }
  }
}

inline nlohmann::json as_json(const Hmm& model) {
  return nlohmann::json::parse(format_model(model));
}

inline nlohmann::json read_json(const std::filesystem::path& path) {
  return nlohmann::json::parse(std::ifstream(path));
}

/// The text of a sticky model of two states.
inline std::string two_state_file(const std::string& emission) {
  return fmt::format(R"({{"format": "trellis-hmm", "version": 1, "states": ["a", "b"],
      "initial": [0.5, 0.5], "transition": [[0.95, 0.05], [0.1, 0.9]], "emission": {}}})",
                     emission);
}

/// Every built-in family, with two states that data can tell apart.
inline const std::vector<std::string> sample_emissions{
    R"({"family": "categorical", "symbols": ["x", "y", "z"],
        "probabilities": [[0.7, 0.2, 0.1], [0.1, 0.2, 0.7]]})",
    R"({"family": "gaussian", "mean": [0, 3], "sd": [1, 0.5]})",
    R"({"family": "multivariate_gaussian", "mean": [[0, 0], [3, 1]],
        "covariance": [[[1, 0.6], [0.6, 2]], [[0.5, -0.2], [-0.2, 1]]]})",
    R"({"family": "multivariate_gaussian", "mean": [[0, 0], [3, 1]], "structure": "diagonal",
        "covariance": [[[1, 0], [0, 2]], [[0.5, 0], [0, 1]]]})",
    R"({"family": "multivariate_gaussian", "mean": [[0, 0], [3, 1]], "structure": "tied",
        "covariance": [[[1, 0.6], [0.6, 2]], [[1, 0.6], [0.6, 2]]]})",
    R"({"family": "poisson", "rate": [2, 9]})",
    R"({"family": "logistic", "location": [0, 4], "scale": [1, 0.5]})",
    R"({"family": "gaussian_mixture", "weights": [[0.3, 0.7], [0.5, 0.5]], "components":
        {"family": "gaussian", "mean": [-3, 0, 4, 7], "sd": [0.5, 0.7, 0.6, 0.5]}})",
    R"({"family": "exponential", "rate": [4, 0.2]})",
    R"({"family": "gamma", "shape": [0.8, 6], "scale": [1, 1.5]})",
    R"({"family": "log_normal", "mean_log": [0, 2], "sd_log": [0.5, 0.8]})",
    R"({"family": "beta", "alpha": [0.7, 8], "beta": [4, 2]})",
    R"({"family": "binomial", "trials": 12, "probability": [0.2, 0.7]})",
    R"({"family": "negative_binomial", "mean": [3, 30], "size": [2, 5]})",
    R"({"family": "student_t", "location": [0, 6], "scale": [1, 0.5],
        "degrees_of_freedom": [3, 2]})",
    R"({"family": "von_mises", "mean": [-2.9, 0.5], "concentration": [6, 0.9]})",
    R"({"family": "gaussian_regression", "intercept": [0, 2], "slopes": [[1, -2], [-1, 0.5]],
        "sd": [0.5, 1]})",
    R"({"family": "independent", "columns": [{"family": "poisson", "rate": [1, 5]},
        {"family": "gaussian", "mean": [0, 2], "sd": [1, 2]}, {"family": "categorical",
        "symbols": ["n", "y"], "probabilities": [[0.9, 0.1], [0.3, 0.7]]}]})"};

/// Simulates a model, with standard normal covariates if it needs any.
inline Simulation simulated(const Hmm& model, std::size_t steps, std::uint64_t seed = 7) {
  Random random(seed);
  const std::size_t needed = model.emission().covariates() + model.covariates().centre.size();
  Table<double> covariates(needed > 0 ? steps : 0, needed);
  for (double& value : covariates.entries()) value = draw_normal(random);
  return simulate(model, steps, random, covariates);
}

}  // namespace trellis::test
