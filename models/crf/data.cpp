#include <algorithm>
#include <cmath>
#include <trellis/models/crf/data.hpp>
#include <trellis/models/parameters.hpp>

namespace trellis {

void CrfData::add_sequence(const std::vector<std::vector<CrfFeature>>& tokens,
                           const std::vector<std::string>& labels) {
  if (!labels.empty() && labels.size() != tokens.size()) {
    throw InvalidInput("sequence {} has {} tokens, but {} labels", sequences_.size(), tokens.size(),
                       labels.size());
  }
  start_sequence();
  for (std::size_t token = 0; token < tokens.size(); ++token) {
    start_token();
    for (const CrfFeature& feature : tokens[token]) add_feature(feature.name, feature.value);
    if (!labels.empty() && !labels[token].empty()) add_label(labels[token]);
  }
}

void CrfData::start_sequence() { sequences_.push_back({tokens(), tokens()}); }

void CrfData::start_token() {
  if (sequences_.empty()) start_sequence();
  starts_.push_back(starts_.back());
  ++sequences_.back().end;
}

void CrfData::require_token() const {
  if (sequences_.empty() || sequences_.back().length() == 0) {
    throw InvalidInput("the sequence has no token to add to; call start_token first");
  }
}

void CrfData::add_feature(std::string_view name, double value) {
  require_token();
  if (!(std::abs(value) <= most_value)) {
    throw InvalidToken(sequences_.size() - 1, sequences_.back().length() - 1,
                       fmt::format("feature {} has the value {}; it must be from {} to {}",
                                   detail::in_quotes(name), value, -most_value, most_value));
  }
  if (value == 0) return;
  const Vocabulary::Id feature = feature_names_.add(name);
  entries_.emplace_back() = {feature, value};
  ++starts_.back().entry;
}

void CrfData::add_label(std::string_view name) {
  require_token();
  const State label = label_names_.add(name);
  if (std::ranges::count(labels(tokens() - 1), label) > 0) return;
  labels_.push_back(label);
  ++starts_.back().label;
}

}  // namespace trellis
