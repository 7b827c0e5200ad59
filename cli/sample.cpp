#include <trellis/models/limits.hpp>
#include <trellis/models/random.hpp>
#include <trellis/semirings/sampling.hpp>

#include "commands.hpp"
#include "grid.hpp"
#include "input.hpp"
#include "options.hpp"
#include "paths.hpp"
#include "step_table.hpp"

namespace trellis::cli {
namespace {

class Sample : public Command {
 public:
  Description describe() const override {
    return {"sample", "Draw state paths from their posterior", R"(Examples:
  trellis sample model.json data.csv
  trellis sample model.json data.csv --draws 1000 --seed 7 --table paths.csv)"};
  }

  void declare(Arguments& arguments) override {
    arguments.whole({"-n,--draws", "N", "How many paths to draw for each sequence"}, draws_,
                    {1, most_paths});
    declare_seed(arguments, seed_);
    declare_json(arguments, json_);
    declare_table(arguments, table_, "a column for each path");
    files_.declare(arguments);
  }

  void run() override {
    const bool summarises = check_outputs(json_, {table_}, {files_.model, files_.data});
    const Input input(files_);
    require_memory(bytes_of<State>(2 * draws_, input.data.series().rows()),
                   fmt::format("--draws {}", draws_));
    input.require_tables(2, "the forward messages");
    for (const double logarithm : log_likelihood(input.batch)) {
      draw(input, paths_.size(), logarithm > -infinity<double>);
    }
    if (!table_.empty()) write_table(input);
    if (json_) print_as_json(input);
    if (summarises) print_for_people(input);
  }

 private:
  static constexpr std::size_t most_rows = 20;

  void draw(const Input& input, std::size_t index, bool is_possible) {
    const std::uint64_t seed = detail::seed_from_step(seed_, input.batch.sequences()[index].first);
    paths_.push_back(is_possible ? sample_paths(input.batch[index], draws_, seed) : Table<State>());
  }

  void write_table(const Input& input) const {
    const CsvNames states(input.model.state_names());
    StepTable table(table_, input.data);
    for (std::size_t draw = 1; draw <= draws_; ++draw) table.text(fmt::format("draw_{}", draw));
    table.write_rows([&](std::size_t sequence, std::size_t step, std::size_t /*row*/) {
      const Table<State>& paths = paths_[sequence];
      for (std::size_t draw = 0; draw < paths.rows(); ++draw) table.name(states, paths(draw, step));
      table.missing(draws_ - paths.rows());
    });
  }

  void print_as_json(const Input& input) const {
    print_json([&](Json& json) {
      write_sequences(json, input, [&](std::size_t index) {
        const auto chain = input.batch[index];
        if (paths_[index].rows() == 0) return write_impossible(json, *impossible_at(chain));
        json.key("paths").array([&] {
          for (const RankedPath& path : score_paths(chain, paths_[index])) {
            write_path(json, path, path.posterior_probability);
          }
        });
      });
    });
  }

  void print_for_people(const Input& input) const {
    Grid grid({"sequence", "draw", "log-probability", "posterior", "path"});
    std::size_t rows = 0;
    for (std::size_t index = 0; index < paths_.size(); ++index) {
      const std::string& name = input.data.sequence_names()[index];
      const auto chain = input.batch[index];
      if (rows >= most_rows) {
        rows += std::max<std::size_t>(paths_[index].rows(), 1);
      } else if (paths_[index].rows() == 0) {
        grid.add({name, "", "", "", fmt::format("impossible at step {}", *impossible_at(chain))});
        ++rows;
      } else {
        Table<State> shown(std::min(draws_, most_rows - rows), chain.length());
        std::ranges::copy(paths_[index].entries().first(shown.entries().size()),
                          shown.entries().begin());
        const double log_total = log_likelihood(chain);
        std::size_t draw = 0;
        for (const RankedPath& path : score_paths(chain, shown)) {
          grid.add({name, std::to_string(++draw), decimal(path.log_probability),
                    posterior_text(path, log_total),
                    outline(path.states, input.model.state_names())});
        }
        rows += draws_;
      }
    }
    Output output;
    output.print("{}\n\n", input.summary());
    grid.print(output, rows - std::min(rows, most_rows));
    output.close();
  }

  Input::Paths files_;
  std::size_t draws_ = 10;
  std::uint64_t seed_ = default_seed;
  std::string table_;
  bool json_ = false;

  std::vector<Table<State>> paths_;  ///< For each sequence; empty if it is impossible.
};

}  // namespace

std::unique_ptr<Command> sample_command() { return std::make_unique<Sample>(); }

}  // namespace trellis::cli
