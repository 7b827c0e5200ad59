#include <set>
#include <trellis/models/parameters.hpp>
#include <trellis/models/selection.hpp>

#include "commands.hpp"
#include "grid.hpp"
#include "input.hpp"
#include "json.hpp"
#include "learning.hpp"
#include "options.hpp"

namespace trellis::cli {
namespace {

enum class Criterion { aic, bic, held_out };

/// From a list such as "1-3,5".
std::vector<std::size_t> parse_state_counts(std::string_view list) {
  std::set<std::size_t> counts;
  for (const std::string& range : split(list)) {
    const std::size_t dash = range.find('-');
    const std::size_t first = parse_whole(range.substr(0, dash), {1, max_states});
    const std::size_t last = dash == std::string::npos
                                 ? first
                                 : parse_whole(range.substr(dash + 1), {first, max_states});
    for (std::size_t count = first; count <= last; ++count) counts.insert(count);
  }
  return {counts.begin(), counts.end()};
}

std::optional<std::size_t> best_by(const Selection& selection, Criterion criterion) {
  if (criterion == Criterion::held_out) return selection.best_by_held_out;
  return criterion == Criterion::aic ? selection.best_by_aic : selection.best_by_bic;
}

void print_as_json(const Selection& selection) {
  const auto states_by = [&](Criterion criterion) {
    const auto best = best_by(selection, criterion);
    return best ? std::optional(selection.candidates[*best].states) : std::nullopt;
  };
  print_json([&](Json& json) {
    json.key("candidates").array([&] {
      for (const Candidate& candidate : selection.candidates) {
        json.object([&] {
          json.field("states", candidate.states);
          json.field("parameters", candidate.parameters);
          json.field("log_likelihood", candidate.fit.log_likelihood);
          json.field("aic", candidate.aic);
          json.field("bic", candidate.bic);
          json.field("held_out_log_likelihood", candidate.held_out_log_likelihood);
          json.field("stopped", stop_name(candidate.fit.stopped));
          json.field("starts", candidate.fit.starts);
          json.field("starts_at_best", candidate.fit.starts_at_best);
          json.field("collapsed", candidate.fit.collapsed);
          json.field("warnings", candidate.fit.warnings);
        });
      }
    });
    json.key("best").object([&] {
      json.field("aic", states_by(Criterion::aic));
      json.field("bic", states_by(Criterion::bic));
      json.field("held_out", states_by(Criterion::held_out));
    });
    json.field("held_out_steps", selection.held_out_steps);
    json.field("interrupted", selection.interrupted);
  });
}

Grid as_grid(const Selection& selection) {
  Grid grid({"states", "parameters", "log-likelihood", "AIC", "BIC", "held-out", "starts at best",
             "best by", "notes"});
  for (std::size_t index = 0; index < selection.candidates.size(); ++index) {
    const Candidate& candidate = selection.candidates[index];
    const Fit& result = candidate.fit;
    std::vector<std::string> honours;
    if (selection.best_by_aic == index) honours.emplace_back("AIC");
    if (selection.best_by_bic == index) honours.emplace_back("BIC");
    if (selection.best_by_held_out == index) honours.emplace_back("held-out");
    std::vector<std::string> notes;
    if (!result.collapsed.empty()) notes.emplace_back("collapsed");
    if (result.stopped != Stop::converged) notes.emplace_back("not converged");
    grid.add({std::to_string(candidate.states), std::to_string(candidate.parameters),
              decimal(result.log_likelihood), decimal(candidate.aic), decimal(candidate.bic),
              decimal(candidate.held_out_log_likelihood.value_or(missing)),
              fmt::format("{} of {}", result.starts_at_best, result.starts), listed(honours),
              listed(notes)});
  }
  return grid;
}

class Select : public Command {
 public:
  Description describe() const override {
    return {"select", "Compare numbers of states by AIC, BIC and held-out likelihood",
            R"(Lower AIC and BIC are better, and a higher held-out log-likelihood.

Examples:
  trellis select data.csv --states 1-5 --family poisson
  trellis select data.csv --states 2,4,8 --criterion held_out --out best.json)"};
  }

  void declare(Arguments& arguments) override {
    declare_data(arguments, learning_.data_path);
    arguments.option({"--states", "LIST", "The numbers of states, such as 2,3,5 (default 1-4)"},
                     [this](const std::string& list) { counts_ = parse_state_counts(list); });
    arguments.real({"--held-out", "SHARE", "The share of the steps, at the end, to test on"},
                   held_out_, {0, 0.9});
    arguments.text({"--out", "FILE", "Save the best model"}, out_);
    arguments.choice(
        {"--criterion", "NAME", "What makes a model the best"}, criterion_,
        {{"aic", Criterion::aic}, {"bic", Criterion::bic}, {"held_out", Criterion::held_out}});
    declare_format(arguments, format_);
    learning_.declare_family(arguments);
    learning_.declare_updates(arguments);
    learning_.declare_prior(arguments);
    declare_data_options(arguments, learning_.data_options);
  }

  void run() override {
    require(criterion_ != Criterion::held_out || held_out_ > 0,
            "--criterion held_out needs --held-out above 0");
    if (!out_.empty()) check_model_destination(out_, learning_.data_path);
    const DataFile data = learning_.read_for_search();
    learning_.require_room(data, counts_.back(), learning_.search.restarts);
    const Selection selection = [&] {
      ProgressLine line;
      return select_states(counts_, learning_.search, data.sequences(),
                           learning_.reporting_to(line), held_out_);
    }();
    if (selection.interrupted) warn("interrupted, so the comparison is incomplete");

    const auto chosen = best_by(selection, criterion_);
    if (!chosen) warn("no model has a finite held-out score, so the best is chosen by BIC");
    const Candidate& best = selection.candidates[chosen.value_or(selection.best_by_bic)];
    if (!out_.empty()) {
      learning_.save(best.fit.model, out_);
      warn(best.fit.warnings);
    }
    if (format_ == Format::json) return print_as_json(selection);
    Output output;
    if (format_ == Format::text) {
      output.print("{} emission; {}, of which {} are held out in a second fit\n\n",
                   best.fit.model.emission().name(), extent(data), selection.held_out_steps);
    }
    as_grid(selection).print(output, format_);
    if (format_ == Format::text && !out_.empty()) {
      output.print("\nSaved {}, with {}\n", printable(out_), counted(best.states, "state"));
    }
    output.close();
  }

 private:
  Learning learning_;
  std::vector<std::size_t> counts_{1, 2, 3, 4};
  double held_out_ = 0.2;
  std::string out_;
  Criterion criterion_ = Criterion::bic;
  Format format_ = Format::text;
};

}  // namespace

std::unique_ptr<Command> select_command() { return std::make_unique<Select>(); }

}  // namespace trellis::cli
