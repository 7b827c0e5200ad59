#include <trellis/models/forecast.hpp>
#include <trellis/models/limits.hpp>

#include "commands.hpp"
#include "grid.hpp"
#include "input.hpp"
#include "json.hpp"
#include "options.hpp"
#include "step_table.hpp"

namespace trellis::cli {
namespace {

using Forecasts = std::vector<std::vector<Forecast>>;  ///< By sequence and step ahead.

/// The headers of the numbers that `flattened` gives.
std::vector<std::string> headers_of(const Input& input, const Forecast& example) {
  std::vector<std::string> headers;
  const std::vector<std::string> columns = input.data.column_names();
  for (std::size_t column = 0; column < example.columns.size(); ++column) {
    const std::string prefix = example.columns.size() == 1 ? "" : columns[column] + "_";
    if (const Alphabet* alphabet = input.model.emission().alphabet(column)) {
      for (const auto& symbol : alphabet->symbols) headers.push_back(prefix + "symbol_" += symbol);
    } else {
      for (const char* name : {"mean", "median", "lower", "upper"})
        headers.push_back(prefix + name);
    }
  }
  for (const std::string& state : input.model.state_names()) headers.push_back("state_" + state);
  return headers;
}

std::vector<double> flattened(const Forecast& forecast) {
  std::vector<double> numbers;
  for (const ColumnForecast& column : forecast.columns) {
    if (column.symbol_probabilities.empty()) {
      numbers.insert(numbers.end(), {column.mean, column.median, column.lower, column.upper});
    }
    std::ranges::copy(column.symbol_probabilities, std::back_inserter(numbers));
  }
  std::ranges::copy(forecast.state_probabilities, std::back_inserter(numbers));
  return numbers;
}

void write_table(const std::string& file, const Input& input, const Forecasts& forecasts) {
  Csv table(file);
  table.headers("", {"sequence", "ahead"});
  table.headers("", headers_of(input, forecasts[0][0]));
  table.end_row();
  for (std::size_t index = 0; index < forecasts.size(); ++index) {
    for (std::size_t step = 0; step < forecasts[index].size(); ++step) {
      table.text(input.data.sequence_names()[index]);
      table.count(step + 1);
      table.numbers(flattened(forecasts[index][step]));
      table.end_row();
    }
  }
  table.close();
}

void write_one_step(const std::string& file, const Input& input) {
  StepTable table(file, input.data);
  table.text("log_density");
  table.headers("predicted_", input.model.state_names());
  std::vector<double> densities;
  Table<double> states;
  table.write_rows([&](std::size_t sequence, std::size_t step, std::size_t /*row*/) {
    if (step == 0) {
      densities = predictive_log_densities(input.model, input.series(sequence));
      states = predicted_states(input.model, input.series(sequence));
    }
    table.number(densities[step]);
    table.numbers(states.row(step));
  });
}

void write_forecast(Json& json, const Forecast& forecast) {
  json.field("state_probabilities", forecast.state_probabilities);
  json.key("columns").array([&] {
    for (const ColumnForecast& column : forecast.columns) {
      json.object([&] {
        if (!column.symbol_probabilities.empty()) {
          return json.field("symbol_probabilities", column.symbol_probabilities);
        }
        json.field("mean", column.mean);
        json.field("median", column.median);
        json.field("lower", column.lower);
        json.field("upper", column.upper);
      });
    }
  });
}

class ForecastCommand : public Command {
 public:
  Description describe() const override {
    return {"forecast", "Forecast states and observations after the end of the data", R"(Examples:
  trellis forecast model.json data.csv --horizon 5
  trellis forecast model.json data.csv --horizon 100 --level 0.8 --table forecast.csv)"};
  }

  void declare(Arguments& arguments) override {
    arguments.whole({"--horizon", "H", "How many steps ahead (default 10, or the covariates')"},
                    horizon_, {1, 1'000'000});
    arguments.real({"--level", "P", "The probability within each interval"}, options_.level,
                   {0, 1});
    arguments.text(
        {"--future", "FILE", "A row of covariates for each step ahead, if the model has any"},
        future_);
    declare_json(arguments, json_);
    declare_table(arguments, table_, "the forecasts");
    arguments.text({"--one-step", "FILE",
                    "Likewise for each step of the data: its log-density and "
                    "states, given the steps before it"},
                   one_step_);
    files_.declare(arguments);
  }

  void run() override {
    const bool summarises =
        check_outputs(json_, {table_, one_step_}, {files_.model, files_.data, future_});
    const Input input(files_);
    input.require_possible();
    options_.covariates = read_covariates(future_, input.model, "--future");
    const std::size_t horizon =
        horizon_.value_or(future_.empty() ? 10 : options_.covariates.rows());
    const std::size_t wanted = summarises && table_.empty() ? most_sequences : input.batch.size();
    require_memory(bytes_of<double>(horizon * wanted, input.model.states() + 20),
                   "these forecasts");

    Forecasts forecasts;
    for (std::size_t index = 0; index < std::min(wanted, input.batch.size()); ++index) {
      forecasts.push_back(forecast(input.model, input.series(index), horizon, options_));
    }
    if (!table_.empty()) write_table(table_, input, forecasts);
    if (!one_step_.empty()) write_one_step(one_step_, input);
    if (json_) print_as_json(input, forecasts);
    if (summarises) print_for_people(input, forecasts);
  }

 private:
  static constexpr std::size_t most_sequences = 3;
  static constexpr std::size_t most_rows = 30;
  static constexpr std::size_t most_columns = 12;

  void print_as_json(const Input& input, const Forecasts& forecasts) const {
    print_json([&](Json& json) {
      json.field("level", options_.level);
      json.field("stationary", stationary_distribution(input.model));
      write_sequences(json, input, [&](std::size_t index) {
        json.key("forecasts").array([&] {
          for (const Forecast& one : forecasts[index])
            json.object([&] { write_forecast(json, one); });
        });
      });
    });
  }

  void print_for_people(const Input& input, const Forecasts& forecasts) const {
    const auto row_of = [](std::string first, const std::vector<double>& numbers) {
      Grid::Row row{std::move(first)};
      std::ranges::transform(numbers, std::back_inserter(row), significant);
      return row;
    };
    Grid::Row header = headers_of(input, forecasts[0][0]);
    header.insert(header.begin(), "ahead");
    const std::vector<double> stationary = stationary_distribution(input.model);
    Grid::Row long_run = row_of("long run", stationary);
    long_run.insert(long_run.begin() + 1, header.size() - long_run.size(), "");
    const bool is_cut = header.size() > most_columns || forecasts[0].size() > most_rows ||
                        input.batch.size() > most_sequences;
    header.resize(std::min(header.size(), most_columns));

    Output output;
    output.print("{}\n", input.summary());
    for (std::size_t index = 0; index < std::min(most_sequences, forecasts.size()); ++index) {
      Grid grid(header);
      for (std::size_t step = 0; step < std::min(most_rows, forecasts[index].size()); ++step) {
        grid.add(row_of(std::to_string(step + 1), flattened(forecasts[index][step])));
      }
      grid.add(long_run);
      output.print("\nSequence {}, with {} intervals\n",
                   printable(input.data.sequence_names()[index]), percent(options_.level));
      grid.print(output);
    }
    if (is_cut) output.write("\n--table and --json give the rest\n");
    output.close();
  }

  Input::Paths files_{.takes_potentials = false};
  std::optional<std::size_t> horizon_;
  ForecastOptions options_;
  std::string future_;
  std::string table_;
  std::string one_step_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> forecast_command() { return std::make_unique<ForecastCommand>(); }

}  // namespace trellis::cli
