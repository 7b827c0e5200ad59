// Sequences in lanes, and long sequences cut into pieces, against one plain sweep.
#include <numeric>
#include <trellis/array_chain.hpp>
#include <trellis/semirings/log_sum_exp.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "support/chains.hpp"

namespace trellis::test {
namespace {

/// The same chain, which the engine must sweep whole, with states in lanes.
template <class C>
struct Uncut : Adaptor<const C&> {
  explicit Uncut(const C& chain) : Adaptor<const C&>(chain) {}
  bool constant_transitions() const { return false; }
};

/// The same chain, which counts the steps that the engine reads.
template <class C>
struct Watched : Adaptor<const C&> {
  explicit Watched(const C& chain) : Adaptor<const C&>(chain) {}
  bool thread_safe() const { return false; }
  void fill_unary(std::span<const std::size_t> steps, UnaryBlock<double> block) const {
    read += steps.size();
    Adaptor<const C&>::fill_unary(steps, block);
  }
  mutable std::size_t read = 0;
};

template <class C>
void check_batch(const C& chain, const std::vector<std::size_t>& lengths,
                 double tolerance = 1e-10) {
  const Batch batch(chain, lengths);
  const Batch plain(Uncut<C>(chain), lengths);
  CHECK(all_near(log_likelihood(batch), log_likelihood<Isa::scalar>(batch), tolerance));
  CHECK(all_near(log_likelihood(batch), log_likelihood(plain), tolerance));
  if constexpr (std::same_as<ChainReal<C>, double>) {
    CHECK(all_near(total<Isa::dispatched>(LogSumExp{}, batch), log_likelihood(plain), tolerance));
  }
  const auto alike = [&](auto a, auto b) {
    return near(a.value_or(-1), b.value_or(-1), tolerance);
  };
  CHECK(std::ranges::equal(entropy(batch), entropy<Isa::scalar>(plain), alike));
  CHECK(std::ranges::equal(entropy(batch), entropy(plain), alike));
  const auto paths = viterbi(batch);
  const auto plain_paths = viterbi(plain);
  const auto found = posteriors(batch, Counts::per_sequence);
  const auto wanted = posteriors<Isa::scalar>(plain, Counts::per_sequence);
  CHECK(all_near(found.log_likelihood, wanted.log_likelihood, tolerance));
  CHECK(all_near(found.probabilities.entries(), wanted.probabilities.entries(), tolerance));
  std::vector<double> pooled(wanted.counts[0].transitions.entries().size());
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const double best = plain_paths[i].log_probability;
    CHECK(near(paths[i].log_probability, best, tolerance));
    CHECK(near(paths[i].states.empty() ? -infinity<double> : path_score(batch[i], paths[i].states),
               best, tolerance));
    const auto moves = wanted.counts[i].transitions.entries();
    CHECK(all_near(found.counts[i].transitions.entries(), moves, tolerance));
    CHECK(all_near(found.counts[i].initial, wanted.counts[i].initial, tolerance));
    CHECK(all_near(found.counts[i].occupancy, wanted.counts[i].occupancy, tolerance));
    std::ranges::transform(pooled, moves, pooled.begin(), std::plus{});
  }
  CHECK(all_near(posteriors(batch, Counts::pooled).counts.at(0).transitions.entries(), pooled,
                 tolerance));
}

Table<double> unary_of(const kit::RandomChain<>& chain) {
  Table<double> table(chain.length(), chain.states(0));
  for (std::size_t step = 0; step < table.rows(); ++step) {
    for (std::size_t state = 0; state < table.columns(); ++state)
      table(step, state) = chain.unary(step, state);
  }
  return table;
}

/// A sum over posterior rows in which every step and state counts differently.
double mean_position(StepRange steps, const Table<double>& rows) {
  double sum = 0;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t state = 0; state < rows.columns(); ++state) {
      sum += rows(i, state) * static_cast<double>(state * (steps.first + i));
    }
  }
  return sum;
}

template <class Input>
double mean_position(const Input& input) {
  const auto map = [](StepRange steps, const Table<double>& rows) {
    return mean_position(steps, rows);
  };
  return fold_posteriors(input, Counts::none, map, [](double& sum, double more) { sum += more; })
      .second;
}

}  // namespace

TEST_CASE("a ragged batch equals its sequences one by one, impossible ones among them") {
  const std::size_t states = GENERATE(1, 2, 3, 4, 7, 8, 9, 19);
  const double spread = GENERATE(3, 20, 150, 400, 1500);
  const double forbidden = GENERATE(0.0, 0.25);
  std::vector<std::size_t> lengths(53);
  for (std::size_t i = 0; i < lengths.size(); ++i) lengths[i] = 1 + ((i * i * 7) % 90);
  const kit::ChainShape shape{std::reduce(lengths.begin(), lengths.end()), states, forbidden,
                              spread};
  CAPTURE(states, spread, forbidden);
  check_batch(kit::RandomChain(states, shape), lengths);
  if (spread < 10) check_batch(kit::RandomChain<float>(states, shape), lengths, 1e-4);
}

TEST_CASE("long sequences cut into pieces equal the whole sweep") {
  const std::size_t states = GENERATE(2, 5, 6, 9);
  const bool ties = GENERATE(false, true);
  const kit::ChainShape shape{.steps = 30'011, .states = states, .ties = ties};
  CAPTURE(states, ties);
  const kit::RandomChain chain(states, shape);
  check_batch(chain, {20'000, 3, 10'008});
  check_batch(kit::RandomChain<float>(states, shape), {30'011}, 1e-4);
  // Whole numbers add up exactly, so here even the ties must fall alike.
  if (ties) CHECK(viterbi(chain) == viterbi(Uncut(chain)));
}

TEST_CASE("seams that fail cost time and change nothing") {
  auto unary = unary_of(kit::RandomChain(5, {.steps = 40'000, .states = 3}));
  Table<double> pairwise{{0, -9, -8}, {-9, 0, -9}, {-7, -9, 0}};
  const double never = -infinity<double>;
  SECTION("a long gap, late, that the chain remembers across") {
    std::fill(&unary(25'000, 0), &unary(33'000, 0), 0);
  }
  SECTION("short gaps, each of which fails one seam if it meets it") {
    const std::size_t spacing = GENERATE(3'001, 9'973);
    for (std::size_t step = spacing; step + 150 < unary.rows(); step += spacing) {
      std::fill(&unary(step, 0), &unary(step + 150, 0), 0);
    }
  }
  SECTION("a chain that never forgets") {
    pairwise = {{0, -9, never}, {never, 0, -9}, {never, never, 0}};
  }
  SECTION("a cycle") { pairwise = {{never, 0, never}, {never, never, 0}, {0, never, never}}; }
  SECTION("an impossible step") {
    const std::size_t step = GENERATE(20'000, 39'999);
    std::ranges::fill(unary.row(step), never);
    CHECK(impossible_at(ArrayChain(unary, pairwise)) == step);
  }
  SECTION("outliers") {
    for (std::size_t step = 0; step < unary.rows(); step += 97) unary(step, step % 3) = -5e13;
  }
  check_batch(ArrayChain(unary, pairwise), {40'000});
}

TEST_CASE("a seam that fails just after the trial pieces wastes little") {
  const std::size_t gap = GENERATE(32, 64, 128);  // Where they end, for each register width.
  Table<double> unary(100'000, 3);
  for (std::size_t step = 0; step < unary.rows(); ++step) {
    if (step < gap || step >= gap + 40) unary(step, step / 50 % 3) = 20;
  }
  const Table<double> pairwise{{0, -3, -3}, {-3, 0, -3}, {-3, -3, 0}};
  const ArrayChain chain(unary, pairwise);
  const Watched watched(chain);
  CHECK(all_near(posterior(watched).entries(), posterior(Uncut(chain)).entries(), 1e-10));
  CHECK(watched.read < 3 * unary.rows() / 2);
}

TEST_CASE("one-way parts are told from the transitions") {
  const auto has_them = [](const Table<double>& pairwise) {
    const Table<double> unary(2, 3);
    return detail::has_one_way_parts(detail::source_of<double>(ArrayChain(unary, pairwise)));
  };
  const double never = -infinity<double>;
  CHECK(has_them({{0, 0, never}, {never, 0, 0}, {never, never, 0}}));
  CHECK(has_them({{0, never, never}, {0, 0, 0}, {0, 0, 0}}));
  CHECK(!has_them({{0, 0, never}, {never, 0, 0}, {0, never, 0}}));
  CHECK(!has_them({{never, 0, 0}, {never, 0, 0}, {never, 0, 0}}));  // A state only to start in.
}

TEST_CASE("checkpoints give what the plain sweep's tables do") {
  // Time-varying, so that it is not cut, and with too many messages to keep.
  const kit::RandomChain banded(4, {.steps = 9'001, .states = 500, .ties = true});
  struct Band : Uncut<kit::RandomChain<>> {
    using Uncut::Uncut;
    double pairwise(std::size_t step, std::size_t from, std::size_t to) const {
      return (to + 500 - from) % 500 <= 1 ? base().pairwise(step, from, to) : -infinity<double>;
    }
    void for_each_arc(std::size_t step,
                      const std::function<void(std::size_t, std::size_t, double)>& visit) const {
      for (std::size_t from = 0; from < 500; ++from) {
        for (const std::size_t to : {from, (from + 1) % 500})
          visit(from, to, pairwise(step, from, to));
      }
    }
    bool constant_transitions() const { return constant; }
    bool constant = false;
  } chain(banded);
  chain.constant = GENERATE(false, true);
  REQUIRE(chain.length() * 500 * sizeof(double) > detail::message_budget);

  const Path best = viterbi(chain);
  CHECK(best.log_probability == total<Isa::dispatched>(MaxPlus{}, chain));
  CHECK(best.log_probability == path_score(chain, best.states));

  const auto found = posteriors(chain, Counts::pooled);
  CHECK(near(found.log_likelihood[0], log_likelihood(chain)));
  const auto before = forward<Isa::dispatched>(SumProduct{}, chain).relative;
  const auto after = backward(SumProduct{}, chain).relative;
  std::vector<double> visits(500);
  std::vector<double> shares(500);
  std::vector<Scaled<>> weights(500);
  for (std::size_t step = 0; step < chain.length(); ++step) {
    std::ranges::transform(before.row(step), after.row(step), weights.begin(), std::multiplies{});
    normalise<double>(weights, shares);
    REQUIRE(all_near(found.probabilities.row(step), shares));
    std::ranges::transform(visits, shares, visits.begin(), std::plus{});
  }
  CHECK(all_near(found.counts[0].occupancy, visits));
  CHECK(all_near(expected_counts(chain).occupancy, visits));
  CHECK(near(mean_position(chain), mean_position({0, chain.length()}, found.probabilities)));
}

TEST_CASE("posteriors folded in blocks add up to the table") {
  const kit::RandomChain chain(6, {.steps = 120'000, .states = 5});
  const Batch batch(chain, {100'000, 7'000, 6'990, 10, 6'000});
  CHECK(near(mean_position(batch), mean_position({0, 120'000}, posteriors(batch).probabilities)));
}

TEST_CASE("the number of threads changes no digit") {
  const kit::RandomChain chain(8, {.steps = 150'000, .states = 6});
  std::vector<std::size_t> lengths(1000, 50);
  lengths.push_back(100'000);
  const Batch batch(chain, lengths);
  const auto answers = [&](std::size_t threads) {
    set_threads(threads);
    auto found = posteriors(batch, Counts::pooled);
    return std::tuple(log_likelihood(batch), viterbi(batch), entropy(batch), mean_position(batch),
                      found.probabilities, found.counts[0].transitions);
  };
  const auto alone = answers(1);
  CHECK((answers(0) == alone));
}

}  // namespace trellis::test
