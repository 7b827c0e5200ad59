// What the manual's C++ fragments take for granted.
#pragma once

#include <fmt/ranges.h>

#include <range/v3/view/take.hpp>
#include <trellis/automaton.hpp>
#include <trellis/evidence.hpp>
#include <trellis/higher_order.hpp>
#include <trellis/models/data_file.hpp>
#include <trellis/models/fitting/maximisation.hpp>
#include <trellis/semirings/compare.hpp>
#include <trellis/semirings/counting.hpp>
#include <trellis/semirings/features.hpp>
#include <trellis/semirings/filter.hpp>
#include <trellis/semirings/lexicographic.hpp>
#include <trellis/semirings/min_plus.hpp>
#include <trellis/semirings/polynomial.hpp>
#include <trellis/semirings/probability_that.hpp>
#include <trellis/semirings/product.hpp>
#include <trellis/sparse.hpp>
#include <trellis/trellis.hpp>

using namespace trellis;

inline Hmm model = load_model("tests/cases/real/nile/model.json");
inline const Series series = load_data("tests/cases/real/nile/data.csv").series().some_rows(0, 93);
inline const HmmChain chain = model.chain(series);

void use(const auto& /*result*/) {}

namespace chains_page {
inline constexpr std::size_t length = 3;
inline constexpr std::size_t states = 2;
inline const Table<double> unary_table(length, states);
inline const Table<double> pairwise_table(states, states);
inline const auto unary = unary_table.entries();
inline const auto pairwise = pairwise_table.entries();
inline const std::vector<double> initial(states);
inline const std::vector<double> final(states);
inline const auto& score = unary_table;
inline const auto& cost = pairwise_table;
}  // namespace chains_page

namespace adaptors_page {
inline constexpr auto log_weight = [](std::size_t, std::size_t) { return -1.0; };
inline constexpr auto unary = log_weight;
inline constexpr std::array<std::array<std::array<double, 2>, 2>, 2> log_second_order{};
}  // namespace adaptors_page

namespace decoding_and_sampling_page {
inline const std::vector<State> truth(series.rows());
}

namespace streaming_page {
inline const std::vector<double> readings{1120, 1160, 774, 840};
inline constexpr double x = 1120;
}  // namespace streaming_page

namespace fitting_page {
inline const Sequences data(series);
inline const Sequences some(series.some_rows(0, 50));
inline const Sequences others(series.some_rows(50, 43));
inline const FitOptions options;
}  // namespace fitting_page
