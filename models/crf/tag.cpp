#include <algorithm>
#include <trellis/models/crf/tag.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/threads.hpp>

namespace trellis {

std::vector<Tagging> tag(const Crf& model, const CrfData& data, const TagOptions& options) {
  if (options.n_best > TagOptions::most_n_best) {
    throw InvalidInput("n_best is {}; the limit is {}", options.n_best, TagOptions::most_n_best);
  }
  const bool normalised = options.probability || options.n_best > 0;
  Tagging empty{.marginals = Table<double>(0, model.labels().size())};
  if (normalised) empty.log_probability = 0;
  if (options.entropy) empty.entropy = 0;
  std::vector<Tagging> taggings(data.sequences().size(), empty);
  if (data.tokens() == 0) return taggings;

  const Batch<CrfChain> batch = model.batch(data);
  std::vector<Path> best = viterbi(batch);
  const auto totals = normalised ? log_likelihood(batch) : std::vector<double>();
  const auto entropies = options.entropy ? entropy(batch) : std::vector<std::optional<double>>();
  const Posteriors<> all = options.marginals ? posteriors(batch) : Posteriors<>();

  std::vector<std::size_t> in_batch;
  for (std::size_t sequence = 0; sequence < taggings.size(); ++sequence) {
    if (data.sequences()[sequence].length() > 0) in_batch.push_back(sequence);
  }
  detail::for_each_task(batch.size(), options.n_best > 0, [&](std::size_t index) {
    if (best[index].states.empty()) {
      throw InvalidToken(in_batch[index], impossible_at(batch[index]).value_or(0),
                         "the model's forbidden moves leave no label for this token");
    }
    // Rounding can take a certain path just past the total.
    const auto given_tokens = [&](double score) { return std::min(score - totals[index], 0.0); };
    Tagging& tagging = taggings[in_batch[index]];
    tagging.labels = std::move(best[index].states);
    if (normalised) tagging.log_probability = given_tokens(best[index].log_probability);
    if (options.entropy) tagging.entropy = entropies[index];
    if (options.n_best > 0) tagging.n_best = n_best(batch[index], options.n_best);
    for (Path& path : tagging.n_best) path.log_probability = given_tokens(path.log_probability);
    if (options.marginals) {
      const StepRange tokens = batch.sequences()[index];
      tagging.marginals = Table<double>::for_overwrite(tokens.length(), model.labels().size());
      const std::span<double> rows = tagging.marginals.entries();
      std::copy_n(&all.probabilities(tokens.first, 0), rows.size(), rows.begin());
    }
  });
  return taggings;
}

TagAccuracy tag_accuracy(const Crf& model, const CrfData& data, std::span<const Tagging> taggings) {
  TagAccuracy accuracy;
  for (std::size_t sequence = 0; sequence < taggings.size(); ++sequence) {
    std::size_t token = data.sequences()[sequence].first;
    std::size_t known = 0;
    std::size_t right = 0;
    for (const State found : taggings[sequence].labels) {
      const std::span<const State> allowed = data.labels(token++);
      const auto same = data.label_names().find(model.labels()[found]);
      known += allowed.empty() ? 0 : 1;
      right += same ? std::ranges::count(allowed, *same) : 0;
    }
    accuracy.tokens += known;
    accuracy.tokens_right += right;
    accuracy.sequences += known > 0 ? 1 : 0;
    accuracy.sequences_right += known > 0 && right == known ? 1 : 0;
  }
  if (accuracy.tokens == 0) throw InvalidInput("there is no labelled token to compare with");
  return accuracy;
}

}  // namespace trellis
