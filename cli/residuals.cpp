#include <algorithm>
#include <cmath>
#include <trellis/models/forecast.hpp>
#include <trellis/models/summaries.hpp>

#include "commands.hpp"
#include "grid.hpp"
#include "input.hpp"
#include "json.hpp"
#include "options.hpp"
#include "step_table.hpp"
#include "summary.hpp"

namespace trellis::cli {
namespace {

SampleSummary summary_of(const Input& input, const Table<double>& residuals, std::size_t column) {
  return summarise({residuals, input.data.lengths()}, column);
}

void write_table(const std::string& file, const Input& input, const Table<double>& residuals) {
  std::vector<std::string> columns = input.data.column_names();
  columns.resize(residuals.columns());
  StepTable table(file, input.data);
  table.headers("residual_", columns);
  table.write_rows([&](std::size_t /*sequence*/, std::size_t /*step*/, std::size_t row) {
    table.numbers(residuals.row(row));
  });
}

void print_as_json(const Input& input, const Table<double>& residuals) {
  print_json([&](Json& json) {
    json.key("columns").array([&] {
      for (std::size_t column = 0; column < residuals.columns(); ++column) {
        json.object([&] {
          json.field("name", input.data.column_names()[column]);
          write_summary(json, summary_of(input, residuals, column));
        });
      }
    });
    write_sequences(json, input, [&](std::size_t index) {
      const StepRange steps = input.batch.sequences()[index];
      json.key("residuals").rows(residuals, steps.first, steps.end);
    });
  });
}

void print_largest(Output& output, const Input& input, const Table<double>& residuals) {
  const std::span<const double> entries = residuals.entries();
  std::vector<std::size_t> order;
  for (std::size_t entry = 0; entry < entries.size(); ++entry) {
    if (!is_missing(entries[entry])) order.push_back(entry);
  }
  const auto end = order.begin() + std::min<std::ptrdiff_t>(5, std::ssize(order));
  std::ranges::partial_sort(order, end, {}, [&](std::size_t at) { return -std::abs(entries[at]); });
  order.erase(end, order.end());

  Grid grid({"residual", "observation", "column", "place"});
  for (const std::size_t entry : order) {
    const std::size_t step = entry / residuals.columns();
    const std::size_t column = entry % residuals.columns();
    grid.add({decimal(entries[entry]), significant(input.data.series()(step, column)),
              input.data.column_names()[column], input.data.place(step)});
  }
  output.write("\nLargest\n");
  grid.print(output);
}

void print_for_people(const Input& input, const Table<double>& residuals) {
  Grid grid({"column", "count", "mean", "sd", "2.5%", "97.5%", "autocorrelation"});
  for (std::size_t column = 0; column < residuals.columns(); ++column) {
    const SampleSummary summary = summary_of(input, residuals, column);
    grid.add({input.data.column_names()[column], std::to_string(summary.count),
              decimal(summary.mean), decimal(summary.sd), decimal(summary.lower),
              decimal(summary.upper), decimal(summary.autocorrelation)});
  }
  grid.add(
      {"(a true model)", "", decimal(0), decimal(1), decimal(-1.96), decimal(1.96), decimal(0)});
  Output output;
  output.print("{}\n\nPseudo-residuals\n", input.summary());
  grid.print(output);
  print_largest(output, input, residuals);
  output.close();
}

class Residuals : public Command {
 public:
  Description describe() const override {
    return {
        "residuals", "Check a model by its forecast pseudo-residuals",
        R"(Under a true model they are independent and standard normal; for counts, with --randomised.

Examples:
  trellis residuals model.json data.csv
  trellis residuals model.json counts.csv --randomised --table residuals.csv)"};
  }

  void declare(Arguments& arguments) override {
    arguments.flag("--randomised", "For counts, draw within the jump instead of taking its middle",
                   [this] { options_.counts = CountResiduals::randomised; });
    declare_seed(arguments, options_.seed);
    declare_json(arguments, json_);
    declare_table(arguments, table_, "each step's residuals");
    files_.declare(arguments);
  }

  void run() override {
    const bool summarises = check_outputs(json_, {table_}, {files_.model, files_.data});
    const Input input(files_);
    input.require_possible();
    const Table<double> residuals = pseudo_residuals(input.model, input.data.sequences(), options_);
    if (!table_.empty()) write_table(table_, input, residuals);
    if (json_) print_as_json(input, residuals);
    if (summarises) print_for_people(input, residuals);
  }

 private:
  Input::Paths files_{.takes_potentials = false};
  ResidualOptions options_;
  std::string table_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> residuals_command() { return std::make_unique<Residuals>(); }

}  // namespace trellis::cli
