#include <algorithm>
#include <numeric>
#include <trellis/models/parameters.hpp>
#include <trellis/models/summaries.hpp>

#include "commands.hpp"
#include "grid.hpp"
#include "input.hpp"
#include "json.hpp"
#include "learning.hpp"
#include "options.hpp"
#include "plot.hpp"

namespace trellis::cli {
namespace {

constexpr std::size_t most_shown = 12;

std::vector<double> parse_counts(std::string_view list) {
  std::vector<double> counts;
  for (const std::string& count : split(list)) counts.push_back(parse_real(count, {0}));
  return counts;
}

Table<double> parse_count_table(std::string_view text) {
  const std::vector<std::string> rows = split(text, '/');
  Table<double> table(rows.size(), rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::vector<double> counts = parse_counts(rows[row]);
    require(counts.size() == rows.size(), "the table must be square, as in 9,1/1,9");
    std::ranges::copy(counts, table.row(row).begin());
  }
  return table;
}

/// The largest few of a state's probabilities, with their names.
std::string largest(const StateParameters& parameters, std::size_t state) {
  const std::span<const double> values = parameters.values.row(state);
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return std::pair(-values[index], index); });
  std::vector<std::string> entries;
  for (const std::size_t index : std::span(order).first(3)) {
    entries.push_back(parameters.names[index] + " " + decimal(values[index]));
  }
  return listed(entries);
}

void print_parameters(Output& output, const Hmm& model, const StateParameters& parameters,
                      bool are_probabilities) {
  const bool is_wide = parameters.names.size() > most_shown;
  const bool picks_largest = is_wide && are_probabilities;
  const std::size_t columns = std::min(parameters.names.size(), most_shown);
  const std::size_t rows = std::min(model.states(), most_shown);
  Grid::Row header{"state"};
  std::copy_n(parameters.names.begin(), columns, std::back_inserter(header));
  if (is_wide) header.emplace_back("...");
  Grid grid(picks_largest ? Grid::Row{"state", "largest"} : header);
  for (std::size_t state = 0; state < rows; ++state) {
    Grid::Row row{model.state_names()[state]};
    if (picks_largest) {
      row.push_back(largest(parameters, state));
    } else {
      std::ranges::transform(parameters.values.row(state).first(columns), std::back_inserter(row),
                             are_probabilities ? decimal : significant);
    }
    grid.add(row);
  }
  output.write('\n');
  grid.print(output, model.states() - rows);
}

std::string ending(const Fit& result) {
  const std::string updates = counted(result.updates, "update");
  switch (result.stopped) {
    case Stop::converged:
      return "Converged after " + updates;
    case Stop::max_updates:
      return "Not converged: stopped at the limit of " + updates;
    case Stop::interrupted:
      return "Not converged: interrupted after " + updates;
    default:
      return "Not converged: the objective fell after " + updates;
  }
}

class FitCommand : public Command {
 public:
  Description describe() const override {
    return {"fit", "Learn a model from data",
            R"(Give one of --states, --from and --supervised. Ctrl-C saves the best model so far.

Examples:
  trellis fit data.csv --states 3 --family poisson --out model.json
  trellis fit data.csv --from start.json --freeze sd --out model.json
  trellis fit tagged.csv --supervised tag --family categorical --out tagger.json)"};
  }

  void declare(Arguments& arguments) override {
    declare_data(arguments, learning_.data_path);
    arguments.text({"--out", "FILE", "Where to save the model"}, out_);
    arguments.required("--out");
    arguments.whole({"--states", "K", "Search for a model with this many states"}, states_,
                    {1, max_states});
    arguments.text({"--from", "MODEL", "Improve this model"}, start_);
    arguments.text({"--supervised", "COLUMN", "Count, given every step's state in this column"},
                   supervised_);
    arguments.text({"--known-states", "COLUMN", "A column that gives the state at some steps"},
                   known_states_);
    declare_json(arguments, json_);
    declare_plot(arguments, plot_);

    learning_.declare_family(arguments);
    arguments.option(
        {"--state-names", "A,B,..", "Names for the states"},
        [this](const std::string& list) { learning_.search.state_names = split(list); });
    arguments.text({"--unknown-symbol", "NAME",
                    "With --supervised, stands for symbols that were "
                    "never seen; '' for none"},
                   supervision_.unknown_symbol);
    learning_.declare_updates(arguments);
    learning_.declare_prior(arguments);
    Prior& prior = learning_.options.prior;
    arguments.option({"--initial-counts", "X,X,..", "A further count for each start"},
                     [&](const std::string& text) { prior.initial_counts = parse_counts(text); });
    arguments.option(
        {"--transition-counts", "X,X/..", "A further count for each move, row by row"},
        [&](const std::string& text) { prior.transition_counts = parse_count_table(text); });
    declare_data_options(arguments, learning_.data_options);

    arguments.exclusive("--from",
                        {"--states", "--supervised", "--family", "--parts", "--covariance",
                         "--components", "--trials", "--durations", "--state-names", "--restarts"});
    arguments.exclusive(
        "--supervised",
        {"--states", "--durations", "--known-states", "--transition-covariate", "--topology",
         "--max-updates", "--tolerance", "--restarts", "--training", "--freeze", "--floor",
         "--initial-pseudocount", "--transition-pseudocount", "--emission-pseudocount", "--sticky",
         "--initial-counts", "--transition-counts"});
    arguments.needs({"--unknown-symbol"}, "--supervised");
  }

  void run() override {
    require(states_ || !start_.empty() || !supervised_.empty(),
            "fit needs --states K, --from MODEL or --supervised COLUMN");
    check_model_destination(out_, learning_.data_path);
    const bool summarises = check_outputs(json_, {plot_}, {learning_.data_path, start_, out_});
    if (!plot_.empty() && plot_ != "-") check_model_destination(plot_, learning_.data_path);
    learning_.data_options.state_column = supervised_.empty() ? known_states_ : supervised_;

    const Fit result = states_ ? search() : start_.empty() ? count() : improve();
    learning_.save(result.model, out_);
    warn(result.warnings);
    if (json_) print_as_json(result);
    if (summarises) print_for_people(result);
    if (!plot_.empty()) draw(result.model);
  }

 private:
  void require_room(const DataFile& data, std::size_t states) const {
    learning_.require_room(data, states, states_ ? learning_.search.restarts : 1);
  }

  void draw(const Hmm& model) {
    const Input input(model, *data_);
    std::vector<Track> tracks{viterbi_track(input, viterbi(input.batch))};
    if (const std::string& column = learning_.data_options.state_column; !column.empty()) {
      std::vector<std::string> names = model.state_names();
      tracks.push_back(track_of("given", input.data.states(column, names)));
    }
    write_plot(plot_, input, tracks, posteriors(input.batch).probabilities);
  }

  Fit improve() {
    const Hmm start = read_model(start_, learning_.data_options);
    Input input(start, learning_.read_for(start));
    require_room(input.data, start.states());
    input.require_possible();
    if (std::vector<std::string> names = start.state_names(); !known_states_.empty()) {
      learning_.options.known_states = input.data.states(known_states_, names);
    }
    const DataFile& data = data_.emplace(std::move(input.data));
    ProgressLine line;
    return fit(start, data.sequences(), learning_.reporting_to(line));
  }

  Fit search() {
    std::vector<std::string>& names = learning_.search.state_names;
    require(names.empty() || names.size() == states_, "--state-names needs a name for each state");
    const DataFile& data = data_.emplace(learning_.read_for_search());
    require_room(data, *states_);
    learning_.search.states = *states_;
    if (!known_states_.empty()) {
      learning_.options.known_states = data.states(known_states_, names);
      if (names.size() != states_) {
        throw InvalidInput("column \"{}\" names {}, not {}; list them all with --state-names",
                           known_states_, counted(names.size(), "state"), *states_);
      }
    }
    ProgressLine line;
    return fit(learning_.search, data.sequences(), learning_.reporting_to(line));
  }

  Fit count() {
    const DataFile& data = data_.emplace(learning_.read_for_search());
    supervision_.family = learning_.search.family;
    supervision_.state_names = learning_.search.state_names;
    supervision_.pseudocount = learning_.pseudocount.value_or(supervision_.pseudocount);
    const std::vector<State> states = data.every_state(supervised_, supervision_.state_names);
    require_room(data, supervision_.state_names.size());
    return fit_supervised(data.sequences(), states, supervision_);
  }

  void print_as_json(const Fit& result) const {
    print_json([&](Json& json) {
      json.field("log_likelihood", result.log_likelihood);
      json.field("updates", result.updates);
      json.field("stopped", stop_name(result.stopped));
      json.field("history", result.history);
      json.field("warnings", result.warnings);
      json.field("states", result.model.state_names());
      json.field("columns", data_->column_names());
      json.field("collapsed", result.collapsed);
      json.field("starts", result.starts);
      json.field("starts_at_best", result.starts_at_best);
    });
  }

  void print_for_people(const Fit& result) const {
    Output output;
    output.print("{}; {}\n", outline(result.model), extent(*data_));
    output.print("Columns: {}\n\n", printable(listed(data_->column_names())));
    output.print("Log-likelihood: {}\n", decimal(result.log_likelihood));
    if (supervised_.empty()) output.print("{}\n", ending(result));
    if (result.starts > 1) {
      output.print("{} of {} starts reached this optimum\n", result.starts_at_best, result.starts);
    }
    print_parameters(output, result.model, emission_parameters(result.model),
                     result.model.emission().name() == "categorical");
    print_parameters(output, result.model, chain_parameters(result.model),
                     !result.model.has_covariates());
    if (result.model.has_durations())
      print_parameters(output, result.model, duration_parameters(result.model), false);
    output.print("\nSaved {}\n", printable(out_));
    output.close();
  }

  Learning learning_;
  SupervisedOptions supervision_;
  std::string out_;
  std::optional<std::size_t> states_;
  std::string start_;
  std::string supervised_;
  std::string known_states_;
  bool json_ = false;
  std::string plot_;

  std::optional<DataFile> data_;
};

}  // namespace

std::unique_ptr<Command> fit_command() { return std::make_unique<FitCommand>(); }

}  // namespace trellis::cli
