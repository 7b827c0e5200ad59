#include <climits>
#include <trellis/models/crf/vector_terms.hpp>
#include <trellis/models/parameters.hpp>

namespace trellis::detail {
namespace {

static_assert(max_states + WeightLayout::block <= UINT16_MAX);

/// With the transitions, they must still be few enough for the optimiser's `int`.
constexpr std::size_t most_slots = INT_MAX - (max_states * max_states);

}  // namespace

void WeightLayout::add_row(std::span<const State> labels, std::vector<std::uint32_t>& slots) {
  const bool dense = labels.size() > 2 && block * labels.size() >= width_;
  if (dense) labels_.resize(in_blocks(labels_.size()));
  const auto first = static_cast<std::uint32_t>(labels_.size());
  const auto count = static_cast<std::uint32_t>(dense ? width_ : labels.size());
  if (first + count > most_slots) throw InvalidInput("there are over {} weights", most_slots);
  rows_.push_back({first, count});
  for (std::uint32_t i = 0; i < count; ++i) labels_.push_back(dense ? i : labels[i]);
  for (std::uint32_t i = 0; i < labels.size(); ++i)
    slots.push_back(first + (dense ? labels[i] : i));
}

void Terms::append(const CrfData& data, StepRange tokens, std::span<const WeightRow> rows) {
  for (std::size_t token = tokens.first; token < tokens.end; ++token) {
    for (const auto& [feature, value] : data.features(token)) {
      const WeightRow row = rows[feature];
      if (row.count == layout_->width()) terms_.emplace_back() = {row.first, 0, value};
    }
    bounds_.push_back(terms_.size());
    for (const auto& [feature, value] : data.features(token)) {
      const WeightRow row = rows[feature];
      if (row.count == layout_->width()) continue;
      for (std::uint32_t slot = row.first; slot < row.first + row.count; ++slot) {
        terms_.emplace_back() = {slot, layout_->labels()[slot], value};
      }
    }
    bounds_.push_back(terms_.size());
  }
}

void Terms::score(std::span<const std::size_t> tokens, const double* weights,
                  UnaryBlock<double> scores) const {
  detail::run<Isa::dispatched>(Scoring{*this, tokens, weights, scores});
}

void Terms::add_gradient(const Table<double>& by_score, double* by_weight) const {
  detail::run<Isa::dispatched>(Differentiation{*this, by_score, by_weight});
}

}  // namespace trellis::detail
