#include <algorithm>
#include <cmath>
#include <trellis/models/crf/model.hpp>
#include <trellis/models/parameters.hpp>

namespace trellis {
namespace {

using detail::in_quotes;

void check_moves(std::string_view place, std::span<const double> weights, std::size_t labels) {
  if (weights.size() != labels) {
    throw InvalidInput("{} has {} entries, but there are {} labels", place, weights.size(), labels);
  }
  for (const double weight : weights) {
    if (weight < infinity<double>) continue;
    throw InvalidInput("{} holds {}; a weight must be finite or minus infinity", place, weight);
  }
}

void check_feature(const FeatureWeights& feature, std::size_t labels) {
  const auto refuse = [&](const std::string& fault) {
    throw InvalidInput("feature {} {}", in_quotes(feature.name), fault);
  };
  const auto first = feature.labels.begin();
  if (feature.labels.size() != feature.weights.size()) {
    refuse(fmt::format("has {} labels, but {} weights", feature.labels.size(),
                       feature.weights.size()));
  }
  for (auto label = first; label != feature.labels.end(); ++label) {
    const double weight = feature.weights[label - first];
    if (*label >= labels) refuse(fmt::format("has label {}; the last is {}", *label, labels - 1));
    if (std::find(first, label, *label) != label) refuse(fmt::format("has label {} twice", *label));
    if (!std::isfinite(weight)) refuse(fmt::format("has the weight {}; it must be finite", weight));
  }
}

}  // namespace

double CrfChain::unary(std::size_t step, std::size_t state) const {
  std::vector<double> scores(states(step));
  fill_unary({&step, 1}, {scores.data(), scores.size(), 1});
  return scores[state];
}

Crf::Crf(std::vector<std::string> labels, Table<double> transition,
         const std::vector<FeatureWeights>& features, std::vector<double> initial) {
  const std::size_t count = labels.size();
  detail::check_state_count(count);
  detail::check_distinct("label", labels);
  if (initial.empty()) initial.resize(count);
  check_moves("initial", initial, count);
  if (transition.rows() != count) {
    throw InvalidInput("transition has {} rows, but there are {} labels", transition.rows(), count);
  }
  for (std::size_t from = 0; from < count; ++from) {
    check_moves("transition row " + in_quotes(labels[from]), transition.row(from), count);
  }

  detail::CrfParts parts{std::move(labels), std::move(transition), std::move(initial),
                         detail::WeightLayout(count)};
  std::vector<std::uint32_t> slots;
  for (const FeatureWeights& feature : features) {
    check_feature(feature, count);
    if (parts.features.add(feature.name) != parts.layout.rows().size()) {
      throw InvalidInput("feature {} is listed twice", in_quotes(feature.name));
    }
    slots.clear();
    parts.layout.add_row(feature.labels, slots);
    parts.weights.resize(parts.layout.slots());
    for (std::size_t i = 0; i < slots.size(); ++i) parts.weights[slots[i]] = feature.weights[i];
  }
  parts_ = std::make_shared<detail::CrfParts>(std::move(parts));
}

std::vector<FeatureWeights> Crf::weights() const {
  return detail::nonzero_weights(parts_->features, parts_->layout, parts_->weights);
}

CrfChain Crf::end_to_end(const CrfData& data) const {
  if (data.tokens() == 0) throw InvalidInput("there are no tokens; a chain needs at least one");
  std::vector<detail::WeightRow> rows;
  rows.reserve(data.feature_names().size());
  for (const std::string& name : data.feature_names().names()) {
    const auto feature = parts_->features.find(name);
    rows.push_back(feature ? parts_->layout.rows()[*feature] : detail::WeightRow{});
  }
  detail::Terms terms(parts_->layout);
  terms.append(data, {0, data.tokens()}, rows);
  return {parts_, std::move(terms)};
}

CrfChain Crf::chain(const CrfData& data) const {
  if (data.sequences().size() > 1) {
    throw InvalidInput("a chain is one sequence, but there are {}; use a batch",
                       data.sequences().size());
  }
  return end_to_end(data);
}

Batch<CrfChain> Crf::batch(const CrfData& data) const {
  std::vector<std::size_t> lengths;
  for (const StepRange tokens : data.sequences()) {
    if (tokens.length() > 0) lengths.push_back(tokens.length());
  }
  return {end_to_end(data), lengths};
}

std::vector<FeatureWeights> detail::nonzero_weights(const Vocabulary& names,
                                                    const WeightLayout& layout,
                                                    std::span<const double> weights) {
  std::vector<FeatureWeights> features;
  for (std::size_t index = 0; index < names.size(); ++index) {
    FeatureWeights feature{names.names()[index]};
    const WeightRow row = layout.rows()[index];
    for (std::size_t slot = row.first; slot < row.first + row.count; ++slot) {
      if (weights[slot] == 0) continue;
      feature.labels.push_back(layout.labels()[slot]);
      feature.weights.push_back(weights[slot]);
    }
    if (!feature.labels.empty()) features.push_back(std::move(feature));
  }
  return features;
}

}  // namespace trellis
