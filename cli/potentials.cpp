#include "potentials.hpp"

#include <trellis/models/data/text.hpp>

namespace trellis::cli {
namespace {

/// The emission of a model that is there only to name the states.
struct Unobserved {
  static constexpr std::string_view name = potentials_name;
  std::size_t count;

  std::size_t states() const { return count; }
  static std::size_t columns() { return 0; }
  static double log_density(std::size_t /*state*/, std::span<const double> /*row*/) { return 0; }
};

/// One sequence of steps, with nothing observed.
struct BareSteps : detail::Contents {
  BareSteps(std::string name, std::size_t steps) {
    source = std::move(name);
    values = Series(nullptr, steps, 0, 0);
    lengths = {steps};
    sequence_names = {"1"};
  }

  std::size_t line(std::size_t step) const override { return step; }
  std::string_view line_name() const override { return "row"; }
};

std::optional<NpyArray> load_if_given(const std::string& path) {
  return path.empty() ? std::nullopt : std::optional(load_npy(path));
}

}  // namespace

void declare_potentials(Arguments& arguments, Input::Paths& paths) {
  arguments.group("Log-potentials, with MODEL as PAIRWISE.npy and DATA as UNARY.npy");
  arguments.text({"--initial", "FILE", "An array of scores for the first state"}, paths.initial);
  arguments.text({"--final", "FILE", "The same for the last state"}, paths.final);
  arguments.option({"--state-names", "A,B,..", "Names for the states"},
                   [&](const std::string& list) { paths.state_names = split(list); });
}

Input read_potentials(std::string_view pairwise, const Input::Paths& paths) {
  require(paths.options == DataOptions{}, "log-potentials have no columns or rows to choose");
  NpyArray moves(pairwise, detail::source_name(paths.model));
  const Potentials chain({.unary = load_npy(paths.data),
                          .pairwise = std::move(moves),
                          .initial = load_if_given(paths.initial),
                          .final = load_if_given(paths.final)});
  const std::size_t states = chain.states(0);
  require(paths.state_names.empty() || paths.state_names.size() == states,
          fmt::format("--state-names needs a name for each of the {} states", states));

  const double even = 1 / static_cast<double>(states);
  const Hmm names(std::vector(states, even), Table<double>(states, states, even),
                  Unobserved{states}, paths.state_names);
  const DataFile steps(
      std::make_shared<BareSteps>(detail::source_name(paths.data), chain.length()));
  return {names, steps, InputChain(chain)};
}

}  // namespace trellis::cli
