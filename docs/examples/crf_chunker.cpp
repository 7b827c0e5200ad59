// Trains a CRF on two sentences, one of them partly labelled, and tags a third.
// Prints: B-NP I-NP O
// Prints: 13 labellings are allowed
#include <fmt/format.h>

#include <trellis/models/crf.hpp>
#include <trellis/semirings/n_best.hpp>

int main() {
  using namespace trellis;
  CrfData train;
  train.add_sequence({{{"w=the"}}, {{"w=dog"}, {"noun", 0.9}}, {{"w=barks"}, {"noun", 0.2}}},
                     {"B-NP", "I-NP", "O"});
  train.add_sequence({{{"w=dogs"}, {"noun", 0.8}}, {{"w=bark"}}}, {"", "O"});
  const Crf model = train_crf(train, {.l2 = 0.1, .bio = true}).model;

  CrfData text;
  text.add_sequence({{{"w=the"}}, {{"w=seal"}, {"noun", 0.7}}, {{"w=barks"}}});
  const std::vector<Tagging> found = tag(model, text, {.entropy = true});
  for (const State label : found[0].labels) fmt::print("{} ", model.labels()[label]);
  fmt::print("({:.2f} nats)\n", *found[0].entropy);

  // The model is a chain like any other.
  fmt::print("{} labellings are allowed\n", n_best(model.chain(text), 100).size());
}
