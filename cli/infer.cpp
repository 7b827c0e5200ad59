#include <trellis/models/limits.hpp>
#include <trellis/semirings/n_best.hpp>
#include <trellis/semirings/queries.hpp>

#include "commands.hpp"
#include "infer_report.hpp"
#include "options.hpp"
#include "paths.hpp"
#include "plot.hpp"
#include "step_table.hpp"

namespace trellis::cli {
namespace {

void print_inference_json(const Input& input, const Posteriors<double>& smoothed,
                          std::size_t paths) {
  const std::vector<std::optional<double>> entropies = entropy(input.batch);
  const auto write_sequence = [&](Json& json, std::size_t index) {
    if (!entropies[index]) return write_impossible(json, *impossible_at(input.batch[index]));

    json.field("log_likelihood", smoothed.log_likelihood[index]);
    const std::vector<RankedPath> best = n_best(input.batch[index], paths);
    write_path(json.key("viterbi"), best[0], best[0].posterior_probability);
    json.key("n_best").array([&] {
      for (const RankedPath& path : best) write_path(json, path, path.posterior_probability);
    });
    json.field("entropy", entropies[index]);
    const StepRange steps = input.batch.sequences()[index];
    json.key("posterior").rows(smoothed.probabilities, steps.first, steps.end);
    json.field("transition_counts", smoothed.counts[index].transitions);
    json.field("occupancy", smoothed.counts[index].occupancy);
  };
  print_json([&](Json& json) {
    write_sequences(json, input, [&](std::size_t index) { write_sequence(json, index); });
  });
}

void write_steps(const std::string& file, const Input& input, const std::vector<Path>& paths,
                 const Table<double>& smoothed) {
  const std::vector<State> likeliest = most_probable_states(smoothed);
  const CsvNames states(input.model.state_names());

  StepTable table(file, input.data);
  table.headers("", {"viterbi", "posterior_decoding"});
  table.headers("smoothed_", input.model.state_names());
  table.headers("filtered_", input.model.state_names());
  Table<double> online;
  table.write_rows([&](std::size_t sequence, std::size_t step, std::size_t row) {
    if (paths[sequence].states.empty()) return table.missing(2 + (2 * input.model.states()));
    if (step == 0) online = filtered(input.batch[sequence]);
    table.name(states, paths[sequence].states[step]);
    table.name(states, likeliest[row]);
    table.numbers(smoothed.row(row));
    table.numbers(online.row(step));
  });
}

/// As in a BED file, a segment starts at `start` and stops short of `end`.
void write_segments(const std::string& file, const Input& input, const std::vector<Path>& paths) {
  const CsvNames sequences(input.data.sequence_names());
  const CsvNames states(input.model.state_names());
  const auto time = input.data.time_name();
  Csv table(file);
  table.headers("", {"sequence", "start", "end", "length", "state"});
  if (time) table.headers("", {"first_" + *time, "last_" + *time});
  table.end_row();
  for (std::size_t index = 0; index < paths.size(); ++index) {
    const std::size_t offset = input.batch.sequences()[index].first;
    for (const StepRange run : segments(paths[index].states)) {
      table.name(sequences, index);
      for (const std::size_t count : {run.first, run.end, run.length()}) table.count(count);
      table.name(states, paths[index].states[run.first]);
      if (time) {
        table.text(input.data.time(offset + run.first));
        table.text(input.data.time(offset + run.end - 1));
      }
      table.end_row();
    }
  }
  table.close();
}

class Infer : public Command {
 public:
  Description describe() const override {
    return {"infer", "Likelihood, Viterbi path, best paths, expected counts and entropy",
            R"(Steps count from 0 and logarithms are natural.

Examples:
  trellis infer model.json data.csv
  trellis infer model.json data.csv --column flow --table steps.csv --plot states.svg
  trellis infer model.json - --n-best 10 --json < data.csv
  trellis infer pairwise.npy unary.npy --state-names B,I,O)"};
  }

  void declare(Arguments& arguments) override {
    arguments.whole({"--n-best", "N", "How many of the best paths to find"}, n_best_,
                    {1, most_paths});
    declare_json(arguments, json_);
    declare_table(arguments, table_, "each step's decoded states and probabilities");
    arguments.text({"--segments", "FILE", "Likewise for the runs of one state in the Viterbi path"},
                   segments_);
    declare_plot(arguments, plot_);
    arguments.whole(
        {"--rows", "N", "The most segments, sequences or states that the summary lists"}, rows_,
        {1});
    files_.declare(arguments);
  }

  void run() override {
    const bool summarises =
        check_outputs(json_, {table_, segments_, plot_}, {files_.model, files_.data});
    const Input input(files_);
    input.require_tables(1, "the table of steps by states");
    require_memory(bytes_of<State>(n_best_, std::ranges::max(input.data.lengths())),
                   fmt::format("--n-best {}", n_best_));
    const bool shows_steps = !table_.empty() || !plot_.empty();
    const Counts counts = json_ ? Counts::per_sequence : summarises ? Counts::pooled : Counts::none;
    Posteriors<double> smoothed;
    if (shows_steps || json_) {
      smoothed = posteriors(input.batch, counts);
    } else if (summarises) {
      smoothed = posterior_counts(input.batch, counts);
    }
    if (shows_steps || !segments_.empty()) {
      const std::vector<Path> paths = viterbi(input.batch);
      if (!table_.empty()) write_steps(table_, input, paths, smoothed.probabilities);
      if (!segments_.empty()) write_segments(segments_, input, paths);
      if (!plot_.empty()) {
        write_plot(plot_, input, {{viterbi_track(input, paths)}}, smoothed.probabilities);
      }
    }
    if (json_) print_inference_json(input, smoothed, n_best_);
    smoothed.probabilities = {};  // The search for the best paths can use its memory.
    if (summarises) print_inference(input, smoothed, n_best_, rows_);
  }

 private:
  Input::Paths files_;
  std::size_t n_best_ = 3;
  std::size_t rows_ = 10;
  bool json_ = false;
  std::string table_;
  std::string segments_;
  std::string plot_;
};

}  // namespace

std::unique_ptr<Command> infer_command() { return std::make_unique<Infer>(); }

}  // namespace trellis::cli
