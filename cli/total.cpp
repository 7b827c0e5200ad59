#include <algorithm>
#include <numeric>
#include <trellis/models/limits.hpp>
#include <trellis/semirings/catalogue.hpp>
#include <trellis/semirings/queries.hpp>

#include "commands.hpp"
#include "grid.hpp"
#include "input.hpp"
#include "options.hpp"
#include "paths.hpp"

namespace trellis::cli {
namespace {

void write_figure(Json& json, const auto& figure) { json.value(figure); }

void write_figure(Json& json, const std::vector<Path>& paths) {
  json.array([&] {
    for (const Path& path : paths) write_path(json, path, std::nullopt);
  });
}

/// The lines that show a figure to people.
struct FigureLines {
  const std::vector<std::string>& state_names;
  std::size_t most_lines;

  using Lines = std::vector<std::string>;

  Lines operator()(bool truth) const { return {truth ? "true" : "false"}; }
  Lines operator()(double number) const { return {fmt::format("{:.10g}", number)}; }
  Lines operator()(const std::string& digits) const {
    if (digits.size() <= 100) return {digits};
    return {
        fmt::format("{}... ({} digits; --json has them all)", digits.substr(0, 40), digits.size())};
  }
  /// The likeliest counts, in their own order.
  Lines operator()(const std::vector<double>& probabilities) const {
    std::vector<std::size_t> counts(probabilities.size());
    std::iota(counts.begin(), counts.end(), 0);
    std::ranges::sort(counts, {},
                      [&](std::size_t count) { return std::pair(-probabilities[count], count); });
    std::ranges::sort(std::span(counts).first(std::min(counts.size(), most_lines)));
    return first_lines(counts.size(), [&](std::size_t index) {
      return fmt::format("P({}) = {}", counts[index], decimal(probabilities[counts[index]]));
    });
  }
  Lines operator()(const std::vector<Path>& paths) const {
    return first_lines(paths.size(), [&](std::size_t index) {
      return decimal(paths[index].log_probability) + "  " +
             outline(paths[index].states, state_names);
    });
  }

  Lines first_lines(std::size_t count, const std::function<std::string(std::size_t)>& line) const {
    Lines lines;
    while (lines.size() < std::min(count, most_lines)) lines.push_back(line(lines.size()));
    if (count > most_lines) lines.push_back(fmt::format("... and {} more", count - most_lines));
    return count == 0 ? Lines{"none"} : lines;
  }
};

class Total : public Command {
 public:
  Description describe() const override {
    std::string epilogue = "Semirings:\n";
    for (const CatalogueEntry& entry : catalogue()) {
      epilogue += fmt::format("  {:<28}{}\n", entry.name, entry.summary);
    }
    return {"total", "The total over all paths in a semiring of your choice", epilogue + R"(
Examples:
  trellis total model.json data.csv --semiring log_sum_exp
  trellis total model.json data.csv --semiring k_best --k 3 --json
  trellis total pairwise.npy unary.npy --semiring counting)"};
  }

  void declare(Arguments& arguments) override {
    arguments.option({"--semiring", "NAME", "One of those below"}, [this](const std::string& name) {
      std::vector<std::string_view> names;
      for (const CatalogueEntry& entry : catalogue()) names.push_back(entry.name);
      semiring_ = names[parse_choice(name, names)];
    });
    arguments.required("--semiring");
    arguments.whole({"-k,--k", "K", "How many paths k_best keeps"}, options_.k,
                    {1, TotalOptions::most_k});
    arguments.real({"--temperature", "T",
                    "For tempered: 0 gives the best path's score, and 1 the log-likelihood"},
                   options_.temperature, {0, 1e9});
    arguments.real({"--order", "A", "For renyi"}, options_.order, {0, 1e9});
    arguments.text({"--state", "NAME",
                    "For expectation, second_order and polynomial: count the visits to this state "
                    "instead of switches"},
                   state_);
    arguments.whole(
        {"--degree", "N", "For polynomial: the last entry stands for this count or more"},
        options_.degree, {1, TotalOptions::most_degree});
    declare_json(arguments, json_);
    arguments.whole({"--rows", "N", "The most sequences, or entries of a value, to list"}, rows_,
                    {1});
    files_.declare(arguments);
  }

  void run() override {
    const Input input(files_);
    if (!state_.empty()) {
      const std::vector<std::string>& names = input.model.state_names();
      const auto found = std::ranges::find(names, state_);
      require(found != names.end(), fmt::format("--state: the model has no state \"{}\"; it has {}",
                                                state_, listed(names)));
      options_.state = found - names.begin();
    }
    if (semiring_ == "k_best") {
      require_memory(bytes_of<State>(options_.k, input.data.series().rows()),
                     fmt::format("--k {}", options_.k));
    }
    const std::vector<Figure> figures = named_total(semiring_, input.batch, options_);
    json_ ? print_as_json(input, figures) : print_for_people(input, figures);
  }

 private:
  /// Where the sequence becomes impossible, if that is why its figure is infinite.
  static std::optional<std::size_t> dead_end(const Input& input, const std::vector<Figure>& figures,
                                             std::size_t index) {
    const auto* const number = std::get_if<double>(&figures[index]);
    if (number == nullptr || std::isfinite(*number)) return std::nullopt;
    return impossible_at(input.batch[index]);
  }

  void print_as_json(const Input& input, const std::vector<Figure>& figures) const {
    print_json([&](Json& json) {
      json.field("semiring", semiring_);
      write_sequences(json, input, [&](std::size_t index) {
        std::visit([&](const auto& figure) { write_figure(json.key("value"), figure); },
                   figures[index]);
        if (const auto step = dead_end(input, figures, index)) json.field("impossible_at", *step);
      });
    });
  }

  void print_for_people(const Input& input, const std::vector<Figure>& figures) const {
    Grid grid({"sequence", semiring_});
    const std::size_t shown = std::min(rows_, figures.size());
    for (std::size_t index = 0; index < shown; ++index) {
      std::string name = input.data.sequence_names()[index];
      for (const std::string& line :
           std::visit(FigureLines{input.model.state_names(), rows_}, figures[index])) {
        grid.add({std::exchange(name, ""), line});
      }
      if (const auto step = dead_end(input, figures, index))
        grid.add({"", fmt::format("(impossible at step {})", *step)});
    }
    Output output;
    output.print("{}\n\n", input.summary());
    grid.print(output, figures.size() - shown);
    output.close();
  }

  Input::Paths files_;
  std::string semiring_;
  TotalOptions options_;
  std::string state_;
  std::size_t rows_ = 10;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> total_command() { return std::make_unique<Total>(); }

}  // namespace trellis::cli
