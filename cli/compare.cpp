#include <set>
#include <trellis/semirings/compare.hpp>

#include "commands.hpp"
#include "grid.hpp"
#include "options.hpp"
#include "paths.hpp"
#include "plot.hpp"
#include "step_table.hpp"
#include "truth.hpp"

namespace trellis::cli {
namespace {

constexpr std::size_t most_stretches = 10;

Grid as_grid(const Comparison& comparison) {
  const bool has_truth = comparison.decoders[0].accuracy.has_value();
  Grid::Row header{"decoder", "log-probability", "posterior", "feasible", "expected accuracy"};
  if (has_truth) header.emplace_back("accuracy");
  header.insert(header.end(), {"unlike Viterbi", "time (ms)"});
  Grid grid(header);
  for (const Decoding& decoder : comparison.decoders) {
    Grid::Row row{decoder.name, decimal(decoder.log_probability), from_log(decoder.log_posterior),
                  decoder.feasible ? "yes" : "no", percent(decoder.expected_accuracy)};
    if (has_truth) row.push_back(percent(*decoder.accuracy));
    row.insert(row.end(),
               {std::to_string(decoder.differences), fmt::format("{:.3f}", 1e3 * decoder.seconds)});
    grid.add(row);
  }
  return grid;
}

void print_disagreements(Output& output, const Input& input, const Comparison& comparison) {
  const auto& stretches = comparison.disagreements;
  if (stretches.empty()) return output.write("\nThe decoders agree at every step\n");
  Grid::Row header{"sequence", "first step", "last step"};
  for (const Decoding& decoder : comparison.decoders) header.push_back(decoder.name);
  Grid grid(header);
  const std::size_t shown = std::min(stretches.size(), most_stretches);
  for (const auto& [sequence, steps] : std::span(stretches).first(shown)) {
    Grid::Row row{input.data.sequence_names()[sequence], std::to_string(steps.first),
                  std::to_string(steps.end - 1)};
    for (const Decoding& decoder : comparison.decoders) {
      const auto states = std::span(decoder.paths[sequence]).subspan(steps.first, steps.length());
      row.push_back(segments(states).size() == 1 ? input.model.state_names()[states[0]]
                                                 : "(several)");
    }
    grid.add(row);
  }
  output.write("\nWhere they differ\n");
  grid.print(output, stretches.size() - shown);
}

/// Under the names of the JSON, and at full precision.
void print_as_csv(const Comparison& comparison) {
  Csv table;
  table.headers("", {"decoder", "log_probability", "log_posterior", "posterior_probability",
                     "feasible", "expected_accuracy", "accuracy", "differences", "seconds"});
  table.end_row();
  for (const Decoding& decoder : comparison.decoders) {
    table.text(decoder.name);
    table.numbers(
        {{decoder.log_probability, decoder.log_posterior, decoder.posterior_probability}});
    table.text(decoder.feasible ? "true" : "false");
    table.numbers({{decoder.expected_accuracy, decoder.accuracy.value_or(missing)}});
    table.count(decoder.differences);
    table.number(decoder.seconds);
    table.end_row();
  }
  table.close();
}

void write_decoder(Json& json, const Decoding& decoder) {
  json.field("log_probability", decoder.log_probability);
  json.field("log_posterior", decoder.log_posterior);
  json.field("posterior_probability", decoder.posterior_probability);
  json.field("feasible", decoder.feasible);
  json.field("expected_accuracy", decoder.expected_accuracy);
  json.field("accuracy", decoder.accuracy);
  json.field("differences", decoder.differences);
  json.field("seconds", decoder.seconds);
  json.field("paths", decoder.paths);
}

void print_as_json(const Input& input, const Comparison& comparison) {
  print_json([&](Json& json) {
    json.key("decoders").object([&] {
      for (const Decoding& decoder : comparison.decoders) {
        json.key(decoder.name).object([&] { write_decoder(json, decoder); });
      }
    });
    auto stretch = comparison.disagreements.begin();
    write_sequences(json, input, [&](std::size_t index) {
      if (const auto step = comparison.impossible_at[index]) return write_impossible(json, *step);
      json.key("disagreements").array([&] {
        for (; stretch != comparison.disagreements.end() && stretch->sequence == index; ++stretch) {
          json.value(std::array{stretch->steps.first, stretch->steps.end - 1});
        }
      });
    });
  });
}

void write_steps(const std::string& file, const Input& input, const Comparison& comparison,
                 std::span<const State> truth) {
  const CsvNames states(input.model.state_names());
  StepTable table(file, input.data);
  for (const Decoding& decoder : comparison.decoders) table.text(decoder.name);
  if (!truth.empty()) table.text("truth");
  table.write_rows([&](std::size_t sequence, std::size_t step, std::size_t row) {
    for (const Decoding& decoder : comparison.decoders) {
      const std::vector<State>& path = decoder.paths[sequence];
      path.empty() ? table.missing() : table.name(states, path[step]);
    }
    if (!truth.empty())
      truth[row] == unknown_state ? table.missing() : table.name(states, truth[row]);
  });
}

void draw(const std::string& file, const Input& input, const Comparison& comparison,
          const std::vector<State>& truth) {
  std::vector<Track> tracks;
  for (const Decoding& decoder : comparison.decoders) {
    Track& track = tracks.emplace_back(Track{decoder.name, {}});
    for (std::size_t index = 0; index < decoder.paths.size(); ++index) {
      track.append(decoder.paths[index], input.data.lengths()[index]);
    }
  }
  if (!truth.empty()) tracks.push_back({"truth", truth});
  write_plot(file, input, tracks, posteriors(input.batch).probabilities);
}

class Compare : public Command {
 public:
  Description describe() const override {
    return {"compare", "Run the decoders side by side",
            R"(Decoders:
  viterbi                     the most probable path
  posterior                   the most probable state at each step; it may be no feasible path
  feasible                    the feasible path with the most right states in expectation
  hybrid_W                    between posterior (W = 0) and viterbi (W = 1)

Examples:
  trellis compare model.json data.csv --truth truth.csv
  trellis compare model.json simulated.csv --truth-column state --format latex)"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"--truth", "FILE", "A table of the true states by name, a row for each step"},
                   truth_path_);
    arguments.text({"--truth-column", "NAME", "Their column in that file, or without it, in DATA"},
                   truth_column_);
    arguments.option({"--hybrid", "W,W,..", "The weights of the hybrid decoders (default 0.5)"},
                     [this](const std::string& list) {
                       std::set<double> weights;
                       for (const auto& item : split(list))
                         weights.insert(parse_real(item, {0, 1}));
                       options_.hybrid_weights.assign(weights.begin(), weights.end());
                     });
    declare_format(arguments, format_);
    declare_table(arguments, table_, "each decoder's state at each step");
    declare_plot(arguments, plot_);
    files_.declare(arguments);
  }

  void run() override {
    const bool summarises = check_outputs(format_ != Format::text, {table_, plot_},
                                          {files_.model, files_.data, truth_path_});
    if (truth_path_.empty()) files_.options.state_column = truth_column_;
    const Input input(files_);
    input.require_tables(6, "this comparison");
    const std::vector<State> truth = true_states(input);
    options_.truth = truth;
    const Comparison comparison = compare_decoders(input.batch, options_);
    if (comparison.decoders.empty()) input.require_possible();
    if (const auto left_out = std::ranges::count_if(comparison.impossible_at,
                                                    &std::optional<std::size_t>::has_value)) {
      warn(fmt::format("impossible, and left out: {}", counted(left_out, "sequence")));
    }

    if (!table_.empty()) write_steps(table_, input, comparison, truth);
    if (!plot_.empty()) draw(plot_, input, comparison, truth);
    if (format_ == Format::json) return print_as_json(input, comparison);
    if (format_ == Format::csv) return print_as_csv(comparison);
    if (format_ == Format::text && !summarises) return;
    Output output;
    if (summarises) output.print("{}\n\n", input.summary());
    as_grid(comparison).print(output, format_);
    if (summarises) print_disagreements(output, input, comparison);
    output.close();
  }

 private:
  std::vector<State> true_states(const Input& input) const {
    if (truth_path_.empty() && truth_column_.empty()) return {};
    std::vector<std::string> names = input.model.state_names();
    std::vector<State> states;
    for (const auto state : truth_path_.empty() ? input.data.states(truth_column_, names)
                                                : read_truth(truth_path_, truth_column_, input)) {
      states.push_back(state.value_or(unknown_state));
    }
    return states;
  }

  Input::Paths files_;
  CompareOptions options_;
  std::string truth_path_;
  std::string truth_column_;
  Format format_ = Format::text;
  std::string table_;
  std::string plot_;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<Compare>(); }

}  // namespace trellis::cli
