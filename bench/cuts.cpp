// Prints three tables in Markdown on how the engine splits its work: what trying to cut a chain
// costs when it never forgets its start, float beside double, and two threads beside one.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <trellis/array_chain.hpp>
#include <trellis/semirings/queries.hpp>

#include "workload.hpp"

namespace {

using namespace trellis;

constexpr std::size_t steps = 100'000;

template <class Work>
double nanoseconds_a_step(Work work, std::size_t length = steps) {
  double least = infinity<double>;
  for (int repeat = 0; repeat < 15; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    least = std::min(least, taken.count());
  }
  return least / static_cast<double>(length);
}

/// Random unary factors, and the moves that `allowed(from, to)` accepts.
template <class Real, class Allowed>
std::pair<Table<Real>, Table<Real>> random_factors(std::size_t states, Allowed allowed) {
  std::mt19937_64 random(states);
  std::uniform_real_distribution<Real> log_weight(-3, 0);
  Table<Real> unary(steps, states);
  Table<Real> pairwise(states, states, -infinity<Real>);
  for (Real& entry : unary.entries()) entry = log_weight(random);
  for (std::size_t from = 0; from < states; ++from) {
    for (std::size_t to = 0; to < states; ++to) {
      if (allowed(from, to)) pairwise(from, to) = log_weight(random);
    }
  }
  return {std::move(unary), std::move(pairwise)};
}

/// The time of the whole schedule over that of its last resort, one plain sweep.
template <class Query>
double over_one_sweep(Query query) {
  using Single = detail::SingleLayout<std::remove_cvref_t<decltype(query.semiring)>, native_isa>;
  const detail::Window whole = detail::Window::over(0, {0, steps});
  return nanoseconds_a_step([&] { detail::Schedule<native_isa, Query>(query).run(); }) /
         nanoseconds_a_step([&] { detail::GuardedPass<Single, Query>(query).run({&whole, 1}); });
}

template <class Allowed>
void print_unforgetting(std::string_view name, std::size_t states, Allowed allowed) {
  const auto [unary, pairwise] = random_factors<double>(states, allowed);
  const ArrayChain chain(unary, pairwise);
  const auto source = detail::source_of<double>(chain);
  const SumProduct sum;
  const MaxPlus best;
  detail::PosteriorQuery<double> posteriors{sum, source, {.rows = true}};
  posteriors.result = {{0}, Table<double>(steps, states), {}};
  fmt::print("| {}, K = {} | {:.2f} | {:.2f} | {:.2f} |\n", name, states,
             over_one_sweep(detail::TotalQuery<SumProduct<>>{sum, source, {sum.zero()}}),
             over_one_sweep(
                 detail::TracebackQuery<MaxPlus<>>{best, source, {{0, std::vector<State>(steps)}}}),
             over_one_sweep(posteriors));
}

template <class Real>
void print_precision(std::string_view name, std::size_t states) {
  const auto [unary, pairwise] =
      random_factors<Real>(states, [](std::size_t, std::size_t) { return true; });
  const ArrayChain chain(unary, pairwise);
  fmt::print("| {}, K = {} | {:.1f} | {:.1f} | {:.1f} |\n", name, states,
             nanoseconds_a_step([&] { return log_likelihood(chain); }),
             nanoseconds_a_step([&] { return viterbi(chain); }),
             nanoseconds_a_step([&] { return posterior(chain); }));
}

/// Gaussian observations, as one sequence or as many of this length.
void print_threads(std::size_t states, std::size_t length) {
  const bench::Workload input(states, length, 10 * steps / length);
  const Hmm model = input.model();
  const auto batch = model.batch(input.data, input.lengths);
  const auto gain = [&](auto work) {
    set_threads(1);
    const double alone = nanoseconds_a_step(work, input.data.size());
    set_threads(2);
    return alone / nanoseconds_a_step(work, input.data.size());
  };
  fmt::print("| K = {}, {} of {} steps | {:.2f} | {:.2f} | {:.2f} |\n", states, batch.size(),
             length, gain([&] { return log_likelihood(batch); }),
             gain([&] { return viterbi(batch); }), gain([&] { return posteriors(batch); }));
}

void print_header(std::string_view title) {
  fmt::print("\n| {} | likelihood | Viterbi | posteriors |\n| --- | --- | --- | --- |\n", title);
}

}  // namespace

int main() {
  set_threads(1);
  print_header("Time over that of one plain sweep");
  for (const std::size_t states : {4, 16, 64}) {
    print_unforgetting("left-to-right", states,
                       [](std::size_t from, std::size_t to) { return to - from <= 1; });
    print_unforgetting("two closed halves", states,
                       [](std::size_t from, std::size_t to) { return from % 2 == to % 2; });
    print_unforgetting("alternating halves", states,
                       [](std::size_t from, std::size_t to) { return from % 2 != to % 2; });
  }
  print_header("ns a step, from arrays");
  for (const std::size_t states : {4, 16, 64}) {
    print_precision<double>("double", states);
    print_precision<float>("float", states);
  }
  print_header("Speed on 2 threads over 1, from C++");
  print_threads(16, 10 * steps);
  print_threads(8, 50);
}
