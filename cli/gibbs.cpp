#include <trellis/models/gibbs.hpp>
#include <trellis/models/limits.hpp>
#include <trellis/models/summaries.hpp>

#include "commands.hpp"
#include "csv.hpp"
#include "grid.hpp"
#include "input.hpp"
#include "json.hpp"
#include "options.hpp"
#include "progress.hpp"
#include "summary.hpp"

namespace trellis::cli {
namespace {

/// Every number of a model in one list, with names such as "rainy.sd".
struct Flat {
  std::vector<std::string> names;
  std::vector<double> values;

  explicit Flat(const Hmm& model) {
    for (const StateParameters& part : {emission_parameters(model), chain_parameters(model)}) {
      for (std::size_t column = 0; column < part.names.size(); ++column) {
        for (std::size_t state = 0; state < model.states(); ++state) {
          names.push_back(model.state_names()[state] + "." + part.names[column]);
          values.push_back(part.values(state, column));
        }
      }
    }
  }
};

class Gibbs : public Command {
 public:
  Description describe() const override {
    return {
        "gibbs", "Draw a model's parameters from their posterior",
        R"(For categorical, Poisson and Gaussian emissions, with conjugate priors. MODEL is the start,
and its zeros stay. A prior that is not given is set weakly from the data.

Examples:
  trellis gibbs model.json data.csv
  trellis gibbs model.json data.csv --draws 5000 --sticky 10 --table draws.csv)"};
  }

  void declare(Arguments& arguments) override {
    arguments.whole({"--draws", "N", "How many models to keep"}, options_.draws, {1, most_paths});
    arguments.whole({"--burn-in", "N", "Sweeps to discard first"}, options_.burn_in,
                    {0, 1'000'000'000});
    arguments.whole({"--thinning", "N", "Sweeps for each draw"}, options_.thinning, {1, 1'000'000});
    declare_seed(arguments, options_.seed);
    arguments.real({"--level", "P", "The probability within each interval"}, level_, {0, 1});
    declare_json(arguments, json_);
    declare_table(arguments, table_, "the draws");

    GibbsPrior& prior = options_.prior;
    arguments.group("The prior");
    arguments.real({"--initial-prior", "X", "Dirichlet concentration of each start"}, prior.initial,
                   {0});
    arguments.real({"--transition-prior", "X", "Of each move"}, prior.transition, {0});
    arguments.real({"--symbol-prior", "X", "Of each symbol"}, prior.symbol, {0});
    arguments.real({"--sticky", "X", "Added to the concentration of staying"}, prior.sticky, {0});
    arguments.real({"--rate-shape", "X", "The shape of a Poisson rate's gamma prior"},
                   prior.rate_shape, {0});
    arguments.real({"--rate-mean", "X", "Its mean"}, prior.rate_mean, {0});
    arguments.real({"--mean", "X", "The centre of a Gaussian mean's prior"}, prior.mean);
    arguments.real({"--mean-weight", "X", "How many observations that is worth"}, prior.mean_weight,
                   {0});
    arguments.real({"--variance", "X", "The centre of a variance's prior"}, prior.variance, {0});
    arguments.real({"--variance-weight", "X", "How many observations that is worth"},
                   prior.variance_weight, {0});
    files_.declare(arguments);
  }

  void run() override {
    const bool summarises = check_outputs(json_, {table_}, {files_.model, files_.data});
    const Input input(files_);
    input.require_possible();
    const std::vector<std::string> names = Flat(input.model).names;
    require_memory(bytes_of<double>(options_.draws, 3 * names.size()),
                   fmt::format("--draws {}", options_.draws));
    const Table<double> draws = sample(input, names.size());
    if (!table_.empty()) write_table(names, draws);
    if (json_) print_as_json(names, draws);
    if (summarises) print_for_people(input, names, draws);
  }

 private:
  static constexpr std::size_t most_rows = 40;

  Table<double> sample(const Input& input, std::size_t parameters) const {
    ProgressLine line;
    GibbsOptions options = options_;
    options.progress = [&](std::size_t made, std::size_t wanted) {
      return line.show(fmt::format("sweep {} of {}", made, wanted));
    };
    const std::vector<Hmm> models = gibbs_sample(input.model, input.data.sequences(), options);
    Table<double> draws(models.size(), parameters);
    for (std::size_t draw = 0; draw < models.size(); ++draw) {
      std::ranges::copy(Flat(models[draw]).values, draws.row(draw).begin());
    }
    return draws;
  }

  void write_table(const std::vector<std::string>& names, const Table<double>& draws) const {
    Csv table(table_);
    table.headers("", names);
    table.end_row();
    for (std::size_t draw = 0; draw < draws.rows(); ++draw) {
      table.numbers(draws.row(draw));
      table.end_row();
    }
    table.close();
  }

  void print_as_json(const std::vector<std::string>& names, const Table<double>& draws) const {
    print_json([&](Json& json) {
      json.field("draws", draws.rows());
      json.field("level", level_);
      json.key("parameters").object([&] {
        for (std::size_t column = 0; column < names.size(); ++column) {
          json.key(names[column]).object([&] {
            write_summary(json, summarise(draws, column, level_));
          });
        }
      });
    });
  }

  void print_for_people(const Input& input, const std::vector<std::string>& names,
                        const Table<double>& draws) const {
    Grid grid({"parameter", "mean", "sd", "lower", "upper", "autocorrelation"});
    const std::size_t shown = std::min(names.size(), most_rows);
    for (std::size_t column = 0; column < shown; ++column) {
      const SampleSummary summary = summarise(draws, column, level_);
      grid.add({names[column], significant(summary.mean), significant(summary.sd),
                significant(summary.lower), significant(summary.upper),
                decimal(summary.autocorrelation)});
    }
    Output output;
    output.print("{}\n\nPosterior from {}, with {} intervals\n", input.summary(),
                 counted(draws.rows(), "draw"), percent(level_));
    grid.print(output, names.size() - shown);
    output.close();
  }

  Input::Paths files_{.takes_potentials = false};
  GibbsOptions options_;
  double level_ = 0.95;
  std::string table_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> gibbs_command() { return std::make_unique<Gibbs>(); }

}  // namespace trellis::cli
