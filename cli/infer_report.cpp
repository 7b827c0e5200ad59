#include "infer_report.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "grid.hpp"
#include "paths.hpp"

namespace trellis::cli {
namespace {

constexpr std::size_t widest_matrix = 8;

void print_segments(Output& output, const Input& input, const Path& path, std::size_t rows) {
  const std::vector<StepRange> runs = segments(path.states);
  const auto time = input.data.time_name();
  Grid::Row header{"first step", "last step", "state"};
  if (time) header.push_back(*time);
  Grid grid(header);
  for (const StepRange run : std::span(runs).first(std::min(rows, runs.size()))) {
    grid.add(
        {std::to_string(run.first), std::to_string(run.end - 1),
         input.model.state_names()[path.states[run.first]],
         time ? fmt::format("{} to {}", input.data.time(run.first), input.data.time(run.end - 1))
              : ""});
  }
  output.print("\nViterbi path: {}\n", counted(runs.size(), "segment"));
  grid.print(output, runs.size() - std::min(rows, runs.size()));
}

void print_best_paths(Output& output, const std::vector<RankedPath>& best, double log_likelihood) {
  Grid grid({"rank", "log-probability", "posterior", "steps unlike Viterbi"});
  for (std::size_t rank = 0; rank < best.size(); ++rank) {
    grid.add({std::to_string(rank + 1), decimal(best[rank].log_probability),
              posterior_text(best[rank], log_likelihood),
              outline(differences(best[rank].states, best[0].states))});
  }
  output.write("\nBest paths\n");
  grid.print(output);
}

void print_counts(Output& output, const std::vector<std::string>& names,
                  const ExpectedCounts& counts, std::size_t rows) {
  const bool shows_matrix = names.size() <= widest_matrix;
  Grid::Row header{"state", "starts", "steps"};
  if (shows_matrix) {
    for (const std::string& name : names) header.push_back("to " + name);
  } else {
    header.insert(header.end(), {"most moves to", "moves"});
  }
  Grid grid(header);
  for (std::size_t state = 0; state < std::min(rows, names.size()); ++state) {
    Grid::Row row{names[state], decimal(counts.initial[state]), decimal(counts.occupancy[state])};
    const auto moves = counts.transitions.row(state);
    if (shows_matrix) {
      std::ranges::transform(moves, std::back_inserter(row), decimal);
    } else {
      const auto most = std::ranges::max_element(moves);
      row.insert(row.end(), {names[most - moves.begin()], decimal(*most)});
    }
    grid.add(row);
  }
  output.write("\nExpected counts\n");
  grid.print(output, names.size() - std::min(rows, names.size()));
}

void print_sequences(Output& output, const Input& input, const std::vector<double>& log_likelihoods,
                     const std::vector<std::optional<double>>& entropies, std::size_t paths,
                     std::size_t rows) {
  Grid grid({"sequence", "steps", "log-likelihood", "entropy", "P(Viterbi)",
             fmt::format("P(best {})", paths), "Viterbi path"});
  for (std::size_t index = 0; index < std::min(rows, input.batch.size()); ++index) {
    const auto chain = input.batch[index];
    Grid::Row row{input.data.sequence_names()[index], std::to_string(chain.length()),
                  decimal(log_likelihoods[index])};
    if (entropies[index]) {
      const std::vector<RankedPath> best = n_best(chain, paths);
      RankedPath together{{{}, best[0].log_probability}, 0};
      double relative = 0;
      for (const RankedPath& path : best) {
        together.posterior_probability += path.posterior_probability;
        relative += std::exp(path.log_probability - best[0].log_probability);
      }
      together.log_probability += std::log(relative);
      row.insert(row.end(),
                 {decimal(*entropies[index]), posterior_text(best[0], log_likelihoods[index]),
                  posterior_text(together, log_likelihoods[index]),
                  outline(best[0].states, input.model.state_names())});
    } else {
      row.insert(row.end(),
                 {"", "", "", fmt::format("impossible at step {}", *impossible_at(chain))});
    }
    grid.add(row);
  }
  output.write("\nSequences\n");
  grid.print(output, input.batch.size() - std::min(rows, input.batch.size()));
}

}  // namespace

void print_inference(const Input& input, const Posteriors<double>& smoothed, std::size_t paths,
                     std::size_t rows) {
  const std::vector<double>& log_likelihoods = smoothed.log_likelihood;
  const std::vector<std::optional<double>> entropies = entropy(input.batch);
  const std::size_t impossible = std::ranges::count(log_likelihoods, -infinity<double>);

  Output output;
  output.print("{}\n\nLog-likelihood: {}\n", input.summary(),
               decimal(std::accumulate(log_likelihoods.begin(), log_likelihoods.end(), 0.0)));
  if (input.batch.size() > 1) {
    if (impossible > 0) {
      output.print("Impossible, and left out of the counts and the entropy: {}\n",
                   counted(impossible, "sequence"));
    }
    print_sequences(output, input, log_likelihoods, entropies, paths, rows);
  } else if (impossible > 0) {
    const std::size_t step = *impossible_at(input.batch[0]);
    output.print("The sequence is impossible at step {} ({})\n", step,
                 printable(input.data.place(step)));
  } else {
    const std::vector<RankedPath> best = n_best(input.batch[0], paths);
    print_segments(output, input, best[0], rows);
    print_best_paths(output, best, log_likelihoods[0]);
  }
  if (impossible < input.batch.size()) {
    print_counts(output, input.model.state_names(), smoothed.counts[0], rows);
    double nats = 0;
    for (const std::optional<double>& one : entropies) nats += one.value_or(0);
    output.print("\nEntropy of the paths: {} nats\n", decimal(nats));
  }
  output.close();
}

}  // namespace trellis::cli
