// A pair of NumPy arrays, with "|||" between them. Every entry of an accepted pair is read.
#include <trellis/models/potentials.hpp>

#include "fuzz.hpp"

namespace trellis::fuzz {

void try_input(std::string_view bytes) {
  const std::size_t cut = std::min(bytes.find("|||"), bytes.size());
  is_accepted([&] {
    const Potentials chain({{bytes.substr(0, cut), "unary"},
                            {bytes.substr(std::min(cut + 3, bytes.size())), "pairwise"}});
    for (std::size_t step = 0; step < chain.length(); ++step) {
      for (std::size_t state = 0; state < chain.states(step); ++state) {
        check(chain.unary(step, state) < infinity<double>);
      }
      if (step == 0) continue;
      chain.for_each_arc(step - 1, [](auto, auto, double x) { check(x < infinity<double>); });
    }
  });
}

}  // namespace trellis::fuzz
