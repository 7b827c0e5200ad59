#include <algorithm>
#include <cmath>
#include <numeric>
#include <trellis/models/family_list.hpp>
#include <trellis/models/summaries.hpp>

namespace trellis {
namespace {

/// Gathers parameters whose entries run state after state.
class Collector {
 public:
  explicit Collector(std::size_t states) : rows_(states) {}

  /// `labels` name a state's entries; otherwise they are numbered.
  void add(const std::string& key, std::span<const double> entries,
           const std::vector<std::string>& labels = {}) {
    const std::size_t width = entries.size() / rows_.size();
    for (std::size_t index = 0; index < width; ++index) {
      names_.push_back(!labels.empty() ? fmt::format("{}[{}]", key, labels[index])
                       : width > 1     ? fmt::format("{}[{}]", key, index)
                                       : key);
      for (std::size_t state = 0; state < rows_.size(); ++state) {
        rows_[state].push_back(entries[(state * width) + index]);
      }
    }
  }

  void add(const std::string& key, const std::vector<Table<double>>& tables) {
    std::vector<double> entries;
    for (const auto& table : tables)
      std::ranges::copy(table.entries(), std::back_inserter(entries));
    add(key, entries);
  }

  void add_emission(const std::string& prefix, const Emission& emission) {
    for_each_parameter(emission, [&]<class Value>(const char* key, const Value& value) {
      if constexpr (std::same_as<Value, Emission>) {
        add_emission(prefix, value);
      } else if constexpr (std::same_as<Value, std::vector<Emission>>) {
        for (std::size_t part = 0; part < value.size(); ++part) {
          add_emission(fmt::format("{}{}[{}].", prefix, key, part), value[part]);
        }
      } else if constexpr (std::same_as<Value, Table<double>>) {
        const Alphabet* alphabet = emission.alphabet();
        add(prefix + key, value.entries(), (alphabet == nullptr ? Alphabet{} : *alphabet).symbols);
      } else if constexpr (requires { add(key, value); }) {
        add(prefix + key, value);
      }
    });
  }

  StateParameters result() const {
    StateParameters parameters{names_, {rows_.size(), names_.size()}};
    for (std::size_t state = 0; state < rows_.size(); ++state) {
      std::ranges::copy(rows_[state], parameters.values.row(state).begin());
    }
    return parameters;
  }

 private:
  std::vector<std::string> names_;
  std::vector<std::vector<double>> rows_;
};

/// Reorders the values.
double quantile(std::vector<double>& values, double share) {
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::ranges::nth_element(values, below);
  const double above =
      below + 1 == values.end() ? *below : *std::min_element(below + 1, values.end());
  return std::lerp(*below, above, position - std::floor(position));
}

}  // namespace

StateParameters chain_parameters(const Hmm& model) {
  Collector collector(model.states());
  collector.add("initial", model.initial());
  collector.add("to", model.transition().entries(), model.state_names());
  collector.add("transition_slopes", model.covariates().slopes);
  return collector.result();
}

StateParameters duration_parameters(const Hmm& model) {
  std::vector<double> means(model.states(), infinity<double>);
  Collector collector(model.states());
  const std::vector<double>& size = model.durations().size;
  for (std::size_t state = 0; state < means.size(); ++state) {
    if (!model.stages().absorbing(state)) means[state] = model.stages().durations(state).mean();
  }
  collector.add("mean_duration", means);
  collector.add("size", size);
  return collector.result();
}

StateParameters emission_parameters(const Hmm& model) {
  Collector collector(model.states());
  collector.add_emission("", model.emission());
  return collector.result();
}

SampleSummary summarise(const Sequences& sample, std::size_t column, double level) {
  if (std::isnan(level) || level < 0 || level > 1) {
    throw InvalidInput("level is {}; it must be from 0 to 1", level);
  }
  const Series& series = sample.series();
  std::vector<double> values;
  for (std::size_t row = 0; row < series.rows(); ++row) {
    if (!is_missing(series(row, column))) values.push_back(series(row, column));
  }
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;

  double squares = 0;
  double products = 0;
  std::size_t row = 0;
  for (const std::size_t length : sample.lengths()) {
    double previous = 0;
    for (const std::size_t end = row + length; row < end; ++row) {
      const double deviation = is_missing(series(row, column)) ? 0 : series(row, column) - mean;
      squares += deviation * deviation;
      products += deviation * std::exchange(previous, deviation);
    }
  }
  return {.count = values.size(),
          .mean = mean,
          .sd = std::sqrt(squares / (count - 1)),
          .lower = quantile(values, (1 - level) / 2),
          .median = quantile(values, 0.5),
          .upper = quantile(values, (1 + level) / 2),
          .autocorrelation = products / squares};
}

}  // namespace trellis
