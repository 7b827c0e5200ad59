#include <trellis/models/limits.hpp>
#include <trellis/models/simulate.hpp>

#include "commands.hpp"
#include "csv.hpp"
#include "input.hpp"
#include "json.hpp"
#include "options.hpp"

namespace trellis::cli {
namespace {

/// "x", or "x1", "x2", ..
std::vector<std::string> numbered(const std::string& stem, std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) {
    names.push_back(count == 1 ? stem : stem + std::to_string(names.size() + 1));
  }
  return names;
}

class Simulate : public Command {
 public:
  Description describe() const override {
    return {"simulate", "Draw states and observations from a model",
            R"(The table is a data file for the model, and its column "state" is the truth.

Examples:
  trellis simulate model.json --steps 1000 --seed 7 --out data.csv
  trellis simulate model.json --steps 50 --sequences 20 | trellis infer model.json -)"};
  }

  void declare(Arguments& arguments) override {
    declare_model(arguments, model_path_);
    arguments.whole(
        {"--steps", "N", "The length of each sequence (default 100, or the covariates')"}, steps_,
        {1, 1'000'000'000});
    arguments.whole({"--sequences", "N", "How many sequences"}, sequences_, {1, 1'000'000'000});
    declare_seed(arguments, seed_);
    arguments.text(
        {"--covariates", "FILE", "A row of covariates for each step, if the model has any"},
        covariates_path_);
    arguments.text({"--out", "FILE", "Where to write the table"}, out_);
    declare_json(arguments, json_);
    arguments.exclusive("--json", {"--out"});
  }

  void run() override {
    check_distinct(out_, {model_path_, covariates_path_});
    const Hmm model = read_model(model_path_, reading_);
    const Series covariates = read_covariates(covariates_path_, model, "--covariates");
    const std::size_t steps = steps_.value_or(covariates_path_.empty() ? 100 : covariates.rows());
    require_memory(bytes_of<double>(steps, model.columns() + 1), fmt::format("--steps {}", steps));

    Random random(seed_);
    const auto draw = [&] { return simulate(model, steps, random, covariates); };
    json_ ? print_as_json(model, draw) : write_table(model, draw);
  }

 private:
  void print_as_json(const Hmm& model, const std::function<Simulation()>& draw) const {
    print_json([&](Json& json) {
      json.field("states", model.state_names());
      json.key("sequences").array([&] {
        for (std::size_t sequence = 0; sequence < sequences_; ++sequence) {
          const Simulation drawn = draw();
          json.object([&] {
            json.field("name", std::to_string(sequence + 1));
            json.field("path", drawn.states);
            json.field("observations", drawn.observations);
          });
        }
      });
    });
  }

  void write_table(const Hmm& model, const std::function<Simulation()>& draw) const {
    const CsvNames states(model.state_names());
    std::vector<std::optional<CsvNames>> symbols;
    for (const std::optional<Alphabet>& alphabet : column_types(model).alphabets) {
      symbols.push_back(alphabet ? std::optional(CsvNames(alphabet->symbols)) : std::nullopt);
    }
    Simulation drawn = draw();  // if it is refused, the file is still whole

    Csv table(out_);
    table.headers("", {"sequence", "step", "state"});
    table.headers("", reading_.model_columns);
    if (reading_.model_columns.empty()) {
      table.headers("", numbered("x", model.emission().modelled_columns()));
      table.headers("", numbered("z", model.covariate_columns()));
    }
    table.end_row();
    for (std::size_t sequence = 0; sequence < sequences_; ++sequence) {
      if (sequence > 0) drawn = draw();
      for (std::size_t step = 0; step < drawn.states.size(); ++step) {
        table.count(sequence + 1);
        table.count(step);
        table.name(states, drawn.states[step]);
        for (std::size_t column = 0; column < symbols.size(); ++column) {
          const double value = drawn.observations(step, column);
          symbols[column] ? table.name(*symbols[column], static_cast<std::size_t>(value))
                          : table.number(value);
        }
        table.end_row();
      }
    }
    table.close();
  }

  std::string model_path_;
  DataOptions reading_;
  std::optional<std::size_t> steps_;
  std::size_t sequences_ = 1;
  std::uint64_t seed_ = default_seed;
  std::string covariates_path_;
  std::string out_ = "-";
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> simulate_command() { return std::make_unique<Simulate>(); }

}  // namespace trellis::cli
