// The models that docs/examples defines outside the library.
#include <random>
#include <trellis/batch.hpp>
#include <trellis/function_chain.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "../../docs/examples/convolutional_code.hpp"
#include "../../docs/examples/ctc.hpp"
#include "support/listed_paths.hpp"

namespace trellis::test {
namespace {

using convolutional::Bits;

/// Visits every list of `length` digits below `base`.
template <class Visit>
void for_each_word(std::size_t length, std::size_t base, Visit visit) {
  const auto zero = [](auto...) { return 0.0; };
  kit::for_each_path(
      FunctionChain(length, base, zero, [](std::size_t, std::size_t) { return 0.0; }), visit);
}

/// Appends `bits` with every way to flip at most `errors` of them, from `first` on.
void add_corruptions(Bits& all, Bits bits, std::size_t errors, std::size_t first = 0) {
  all.insert(all.end(), bits.begin(), bits.end());
  for (std::size_t place = first; errors > 0 && place < bits.size(); ++place) {
    bits[place] ^= 1;
    add_corruptions(all, bits, errors - 1, place + 1);
    bits[place] ^= 1;
  }
}

/// The log-softmax of seeded scores from 0 to 9.99, and then a seeded transcript.
ctc::Alignment seeded_alignment(unsigned seed, std::size_t frames, std::size_t labels,
                                std::size_t length) {
  std::minstd_rand random(seed);
  ctc::Alignment made{{frames, labels}, std::vector<std::size_t>(length)};
  for (std::size_t frame = 0; frame < frames; ++frame) {
    double sum = 0;
    for (double& score : made.log_probabilities.row(frame)) {
      score = static_cast<double>(random() % 1000) / 100;
      sum += std::exp(score);
    }
    for (double& score : made.log_probabilities.row(frame)) score -= std::log(sum);
  }
  for (std::size_t& label : made.transcript) label = 1 + (random() % (labels - 1));
  return made;
}

TEST_CASE("the convolutional code has the standard impulse response", "[examples]") {
  CHECK(convolutional::encode({1}) == Bits{1, 1, 1, 0, 1, 1, 1, 1, 0, 0, 0, 1, 1, 1});
}

TEST_CASE("the decoder's chain agrees with listing every message", "[examples]") {
  constexpr std::size_t length = 8;
  std::mt19937 random(GENERATE(1U, 2U));
  convolutional::Block block{std::vector<double>(2 * (length + convolutional::memory))};
  for (double& evidence : block.evidence) evidence = (static_cast<double>(random()) * 0x1p-30) - 2;

  std::vector<Path> listed;
  for_each_word(length, 2, [&](std::span<const State> message) {
    const Bits sent = convolutional::encode({message.begin(), message.end()});
    Path path{{}, std::inner_product(sent.begin(), sent.end(), block.evidence.begin(), 0.0)};
    for (std::size_t step = 0; step < block.length(); ++step) {
      path.states.push_back(convolutional::shift_in(step == 0 ? 0 : path.states.back(),
                                                    step < length ? message[step] : 0));
    }
    listed.push_back(path);
  });
  const Oracle oracle(listed);
  check_named_totals(block, oracle);

  const auto list = n_best(block, 1000);
  REQUIRE(list.size() == oracle.paths.size());
  CHECK(std::ranges::equal(list, oracle.paths, {}, &Path::states, &Path::states));

  const Table<double> states = posterior(block);
  for (std::size_t step = 0; step < length; ++step) {
    const auto ones = states.row(step).last(convolutional::registers / 2);
    const double wanted =
        oracle.mean([&](const Path& path) { return convolutional::newest_bit(path.states[step]); });
    CHECK_THAT(std::accumulate(ones.begin(), ones.end(), 0.0),
               Catch::Matchers::WithinAbs(wanted, 1e-12));
  }
}

TEST_CASE("the decoder corrects every pattern of up to 4 errors", "[examples]") {
  const Bits message{1, 0, 1, 1, 0, 0, 1, 0, 1, 1};
  const Bits sent = convolutional::encode(message);
  Bits all;
  add_corruptions(all, sent, 4);
  const std::size_t patterns = all.size() / sent.size();
  REQUIRE(patterns == 1 + 32 + 496 + 4960 + 35'960);

  const Batch blocks(convolutional::received(all, 1), std::vector(patterns, sent.size() / 2));
  CHECK(std::ranges::count(viterbi(blocks), message, [](const Path& path) {
          return convolutional::message_of(path.states);
        }) == static_cast<std::ptrdiff_t>(patterns));
}

TEST_CASE("the CTC chain agrees with collapsing every string of labels", "[examples]") {
  ctc::Alignment chain = seeded_alignment(11, 7, 3, 0);
  chain.transcript = GENERATE(std::vector<std::size_t>{1, 2, 2},
                              std::vector<std::size_t>{2, 1, 2, 1}, std::vector<std::size_t>{1});
  std::vector<Path> listed;
  for_each_word(chain.length(), 3, [&](std::span<const State> labels) {
    std::vector<std::size_t> collapsed;
    Path path{{}, 0};
    for (std::size_t frame = 0; frame < labels.size(); ++frame) {
      const bool blank = labels[frame] == ctc::blank;
      if (!blank && (frame == 0 || labels[frame] != labels[frame - 1]))
        collapsed.push_back(labels[frame]);
      path.states.push_back((2 * collapsed.size()) - (blank ? 0 : 1));
      path.log_probability += chain.log_probabilities(frame, labels[frame]);
    }
    if (collapsed == chain.transcript) listed.push_back(path);
  });
  check_named_totals(chain, Oracle(listed));
}

// The losses are from torch.nn.functional.ctc_loss(reduction="sum") of PyTorch 2.13.0, in float64,
// on the numbers of `seeded_alignment`, drawn in Python by x = 48271 * x % (2**31 - 1).
TEST_CASE("the CTC loss is PyTorch's", "[examples]") {
  const auto [seed, frames, labels, length, loss] =
      GENERATE(table<unsigned, int, int, int, double>({{1, 12, 3, 4, 18.812319625679628},
                                                       {2, 50, 6, 17, 66.18716974558818},
                                                       {3, 400, 30, 120, 1278.208253025201},
                                                       {4, 9, 4, 0, 20.08678598276638},
                                                       {5, 1, 5, 1, 3.5916397235288726},
                                                       {6, 5, 2, 3, 10.901363756564109},
                                                       {7, 4, 2, 3, infinity<double>}}));
  CHECK_THAT(-log_likelihood(seeded_alignment(seed, frames, labels, length)),
             Catch::Matchers::WithinRel(loss, 1e-12));
}

}  // namespace
}  // namespace trellis::test
