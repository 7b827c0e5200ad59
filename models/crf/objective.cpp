#include <algorithm>
#include <numeric>
#include <trellis/models/crf/objective.hpp>
#include <trellis/models/parameters.hpp>
#include <trellis/semirings/queries.hpp>
#include <trellis/threads.hpp>
#include <tuple>

namespace trellis::detail {
namespace {

constexpr std::size_t chunk_tokens = 4096;
constexpr std::size_t most_gradients = 16;

std::size_t count_labels(const CrfData& data) {
  const std::size_t count = data.label_names().size();
  if (count == 0) throw InvalidInput("there is no labelled token to train on");
  if (count > max_states) {
    throw InvalidInput("there are {} different labels; the limit is {}", count, max_states);
  }
  return count;
}

double sum(std::span<const double> terms) {
  return std::accumulate(terms.begin(), terms.end(), 0.0);
}

void add(std::span<double> sums, double factor, std::span<const double> terms) {
  for (std::size_t i = 0; i < terms.size(); ++i) sums[i] += factor * terms[i];
}

}  // namespace

CrfObjective::CrfObjective(const CrfData& data, const CrfOptions& options)
    : data_(data),
      labels_(count_labels(data)),
      l2_(options.l2),
      moves_(allowed_moves(data.label_names(), options)),
      layout_(labels_) {
  lay_out_weights(options.all_pairs);
  cut_into_chunks();
  if (options.bio || !options.forbidden.empty()) check_labels();
  // Each task has a whole gradient to clear and add up, which should be little beside its work.
  const std::size_t tasks = data.tokens() * labels_ / (4 * weights_.size());
  gradients_.resize(std::clamp<std::size_t>(tasks, 1, std::min(most_gradients, chunks_.size())));
}

void CrfObjective::lay_out_weights(bool all_pairs) {
  std::vector<std::vector<State>> seen_with(data_.feature_names().size());
  for (std::size_t token = 0; token < data_.tokens() && !all_pairs; ++token) {
    for (const State label : data_.labels(token)) {
      for (const CrfData::Entry& entry : data_.features(token)) {
        std::vector<State>& seen = seen_with[entry.feature];
        if (std::ranges::find(seen, label) == seen.end()) seen.push_back(label);
      }
    }
  }
  std::vector<State> all(labels_);
  std::iota(all.begin(), all.end(), 0);
  for (std::vector<State>& seen : seen_with) {
    std::ranges::sort(seen);
    layout_.add_row(all_pairs ? all : seen, slots_);
  }
  weights_.resize(layout_.slots());
  for (const double weight : moves_.transition.entries()) {
    if (weight == 0) slots_.push_back(weights_.size());
    weights_.push_back(weight);
  }
  if (slots_.empty()) throw InvalidInput("there is no feature and no allowed move to train");
}

void CrfObjective::cut_into_chunks() {
  std::vector<std::tuple<bool, std::size_t, std::size_t>> order;
  for (std::size_t sequence = 0; sequence < data_.sequences().size(); ++sequence) {
    const StepRange tokens = data_.sequences()[sequence];
    bool labelled = false;
    bool partial = false;
    for (std::size_t token = tokens.first; token < tokens.end; ++token) {
      labelled |= !data_.labels(token).empty();
      partial |= data_.labels(token).size() != 1;
    }
    if (labelled) order.emplace_back(partial, tokens.length(), sequence);
  }
  std::ranges::sort(order, std::greater{});

  for (const auto& [partial, length, sequence] : order) {
    const auto is_full = [](const Chunk& chunk) {
      const std::size_t tokens = chunk.terms.tokens();
      return tokens >= chunk_tokens && (chunk.lengths.size() % 8 == 0 || tokens > 8 * chunk_tokens);
    };
    if (chunks_.empty() || chunks_.back().partial != partial || is_full(chunks_.back())) {
      chunks_.push_back({Terms(layout_), partial});
    }
    Chunk& chunk = chunks_.back();
    const StepRange tokens = data_.sequences()[sequence];
    chunk.terms.append(data_, tokens, layout_.rows());
    chunk.sequences.push_back(sequence);
    chunk.lengths.push_back(length);
    for (std::size_t token = tokens.first; token < tokens.end; ++token) {
      chunk.labels.push_back(data_.labels(token));
    }
  }
}

void CrfObjective::check_labels() const {
  std::optional<std::pair<std::size_t, std::size_t>> earliest;
  for (const Chunk& chunk : chunks_) {
    std::vector<double> scores(chunk.terms.tokens() * labels_);
    clamp(chunk, scores);
    const auto labelled = batch(chunk, scores);
    const std::vector<double> totals = log_likelihood(labelled);
    for (std::size_t index = 0; index < totals.size(); ++index) {
      const std::size_t sequence = chunk.sequences[index];
      if (totals[index] > -infinity<double> || (earliest && earliest->first < sequence)) continue;
      earliest = {sequence, impossible_at(labelled[index]).value_or(0)};
    }
  }
  if (earliest) refuse_move(data_, earliest->first, earliest->second);
}

std::span<const double> CrfObjective::transitions() const {
  return std::span(weights_).subspan(layout_.slots());
}

Batch<ArrayChain<double>> CrfObjective::batch(const Chunk& chunk,
                                              std::span<const double> scores) const {
  return {{labels_, scores, transitions(), moves_.initial}, chunk.lengths};
}

void CrfObjective::clamp(const Chunk& chunk, std::span<double> scores) const {
  for (std::size_t token = 0; token < chunk.labels.size(); ++token) {
    const std::span<const State> allowed = chunk.labels[token];
    for (State label = 0; label < labels_ && !allowed.empty(); ++label) {
      if (std::ranges::find(allowed, label) != allowed.end()) continue;
      scores[(token * labels_) + label] = -infinity<double>;
    }
  }
}

// The derivative by a factor is its expected count less its count given the labels.
double CrfObjective::add_chunk(const Chunk& chunk, std::span<double> gradient) const {
  const std::size_t tokens = chunk.terms.tokens();
  std::vector<std::size_t> every_token(tokens);
  std::iota(every_token.begin(), every_token.end(), 0);
  auto table = Table<double>::for_overwrite(tokens, labels_);
  const std::span<double> scores = table.entries();
  chunk.terms.score(every_token, weights_.data(), {scores.data(), labels_, 1});
  const auto sequences = batch(chunk, scores);

  Posteriors<> free = posteriors(sequences, Counts::pooled);
  Table<double>& by_score = free.probabilities;
  Table<double>& by_move = free.counts[0].transitions;
  double loss = sum(free.log_likelihood);
  if (chunk.partial) {
    clamp(chunk, scores);
    const Posteriors<> given = posteriors(sequences, Counts::pooled);
    loss -= sum(given.log_likelihood);
    add(by_score.entries(), -1, given.probabilities.entries());
    add(by_move.entries(), -1, given.counts[0].transitions.entries());
  } else {
    for (const auto [first, end] : sequences.sequences()) {
      for (std::size_t token = first; token < end; ++token) {
        const State label = chunk.labels[token][0];
        loss -= table(token, label);
        by_score(token, label) -= 1;
        if (token == first) continue;
        const State before = chunk.labels[token - 1][0];
        loss -= sequences.chain().pairwise(token - 1, before, label);
        by_move(before, label) -= 1;
      }
    }
  }
  chunk.terms.add_gradient(by_score, gradient.data());
  add(gradient.subspan(layout_.slots()), 1, by_move.entries());
  return loss;
}

void CrfObjective::set_weights(std::span<const double> weights) {
  for (std::size_t i = 0; i < weights.size(); ++i) weights_[slots_[i]] = weights[i];
}

double CrfObjective::evaluate(std::span<const double> weights, std::span<double> gradient) {
  set_weights(weights);
  std::vector<double> losses(chunks_.size());
  in_parallel(gradients_.size(), [&](std::size_t task) {
    gradients_[task].assign(weights_.size(), 0);
    for (std::size_t chunk = task; chunk < chunks_.size(); chunk += gradients_.size()) {
      losses[chunk] = add_chunk(chunks_[chunk], gradients_[task]);
    }
  });
  double squares = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    squares += weights[i] * weights[i];
    double slope = 2 * l2_ * weights[i];
    for (const AlignedNumbers& part : gradients_) slope += part[slots_[i]];
    gradient[i] = slope;
  }
  return sum(losses) + (l2_ * squares);
}

Crf CrfObjective::model(std::span<const double> weights) {
  set_weights(weights);
  Table<double> transition(labels_, labels_);
  std::ranges::copy(transitions(), transition.entries().begin());
  return {data_.label_names().names(), std::move(transition),
          nonzero_weights(data_.feature_names(), layout_, weights_), moves_.initial};
}

}  // namespace trellis::detail
