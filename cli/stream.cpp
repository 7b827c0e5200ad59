#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <trellis/models/data/text.hpp>
#include <trellis/models/data_stream.hpp>
#include <trellis/models/limits.hpp>
#include <trellis/models/semi_markov.hpp>
#include <trellis/semirings/filter.hpp>
#include <trellis/semirings/fixed_lag.hpp>
#include <trellis/semirings/online_viterbi.hpp>

#include "commands.hpp"
#include "csv.hpp"
#include "input.hpp"
#include "json.hpp"

namespace trellis::cli {
namespace {

/// Prints one row for each step of each sequence, in order, as CSV or as a line of JSON.
class Answers {
 public:
  struct Layout {
    bool json;
    bool has_likelihood;
    std::string probabilities;  ///< What they are called; empty if there are none.
  };

  Answers(const Hmm& model, Layout layout)
      : layout_(std::move(layout)),
        model_(model),
        states_(model.state_names()),
        shares_(model.states()) {}

  std::size_t given() const { return step_; }

  void start(std::string_view sequence) {
    if (sequence_.empty() && !layout_.json) write_header();
    sequence_ = sequence;
    step_ = 0;
  }

  /// With no state, the step has no answer because the sequence is impossible.
  void give(std::optional<State> state, std::span<const double> probabilities = {},
            double log_likelihood = -infinity<double>) {
    layout_.json ? write_line(state, probabilities, log_likelihood)
                 : write_row(state, probabilities, log_likelihood);
    ++step_;
  }
  /// These take what a stream gives, which is in nodes if the model has durations.
  void give_node(State node) { give(model_.stages().state_of(node)); }
  void give_likeliest(std::span<const double> nodes, double log_likelihood = 0) {
    model_.stages().add_up<double>(nodes, shares_);
    give(std::ranges::max_element(shares_) - shares_.begin(), shares_, log_likelihood);
  }

  Output& output() { return table_.output(); }

 private:
  void write_header() {
    table_.headers("", {"sequence", "step", "state"});
    if (layout_.has_likelihood) table_.text("log_likelihood");
    if (!layout_.probabilities.empty()) {
      table_.headers(layout_.probabilities + "_", model_.state_names());
    }
    table_.end_row();
  }

  void write_row(std::optional<State> state, std::span<const double> probabilities,
                 double log_likelihood) {
    table_.text(sequence_);
    table_.count(step_);
    state ? table_.name(states_, *state) : table_.missing();
    if (layout_.has_likelihood) table_.number(log_likelihood);
    table_.numbers(probabilities);
    if (!state && !layout_.probabilities.empty()) table_.missing(model_.states());
    table_.end_row();
  }

  void write_line(std::optional<State> state, std::span<const double> probabilities,
                  double log_likelihood) {
    Json json(output());
    json.object([&] {
      json.field("sequence", sequence_);
      json.field("step", step_);
      json.field("state", state);
      if (layout_.has_likelihood) json.field("log_likelihood", log_likelihood);
      if (!probabilities.empty()) json.field(layout_.probabilities, probabilities);
    });
    output().write('\n');
  }

  Layout layout_;
  const Hmm& model_;
  CsvNames states_;
  std::vector<double> shares_;
  Csv table_;
  std::string sequence_;
  std::size_t step_ = 0;
};

// What each kind of stream answers after an observation, and at the end of a sequence.

void push(Filter<SemiMarkovFeed>& filter, std::span<const double> row, Answers& answers) {
  const auto probabilities = filter.push(row);
  answers.give_likeliest(probabilities, filter.log_likelihood());
}
void finish(const Filter<SemiMarkovFeed>& /*filter*/, Answers& /*answers*/) {}

void push(FixedLagSmoother<SemiMarkovFeed>& smoother, std::span<const double> row,
          Answers& answers) {
  const auto probabilities = smoother.push(row);
  if (!probabilities.empty()) answers.give_likeliest(probabilities);
}
void finish(const FixedLagSmoother<SemiMarkovFeed>& smoother, Answers& answers) {
  const Table<double> rest = smoother.finish();
  for (std::size_t row = 0; row < rest.rows(); ++row) answers.give_likeliest(rest.row(row));
}

void push(OnlineViterbi<SemiMarkovFeed>& decoder, std::span<const double> row, Answers& answers) {
  for (const State state : decoder.push(row)) answers.give_node(state);
}
void finish(const OnlineViterbi<SemiMarkovFeed>& decoder, Answers& answers) {
  for (const State state : decoder.finish().states) answers.give_node(state);
}

/// Unlike the C and C++ libraries' buffered reads, this returns whatever has arrived.
class Source {
 public:
  explicit Source(const std::string& path)
      : name_(detail::source_name(path)),
        descriptor_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY)) {
    if (descriptor_ < 0) fail();
  }
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  ~Source() { close(descriptor_); }

  const std::string& name() const { return name_; }

  std::size_t read(std::span<char> buffer) const {
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count < 0) fail();
    return count;
  }

 private:
  [[noreturn]] void fail() const {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), "cannot read " + name_);
  }

  std::string name_;
  int descriptor_;
};

class StreamCommand : public Command {
 public:
  Description describe() const override {
    return {"stream", "Answer row by row as observations arrive",
            R"(By default each row gets the filtered probabilities and the log-likelihood so far.

Examples:
  tail -f -n +1 readings.csv | trellis stream model.json
  trellis stream model.json --lag 10 < data.csv
  trellis stream model.json --viterbi --json < data.csv)"};
  }

  void declare(Arguments& arguments) override {
    arguments.whole({"--lag", "L", "Smooth each step with the L observations after it"}, lag_,
                    {0, most_lag});
    arguments.flag("--viterbi", "Give the exact Viterbi path, each state once it is certain",
                   viterbi_);
    arguments.exclusive("--viterbi", {"--lag"});
    arguments.flag("--json", "Print one JSON object on a line for each step, instead of CSV",
                   json_);
    files_.declare(arguments);
    arguments.required("DATA", false);
  }

  void run() override {
    const Hmm model = read_model(files_.model, files_.options);
    if (viterbi_) {
      answer(model, {json_, false, ""},
             [&] { return OnlineViterbi(SemiMarkovFeed::for_paths(model)); });
    } else if (lag_) {
      require_memory(bytes_of<Scaled<>>(*lag_, model.stages().node(model.states(), 0)),
                     fmt::format("--lag {}", *lag_));
      answer(model, {json_, false, "smoothed"},
             [&] { return FixedLagSmoother(SemiMarkovFeed::for_probabilities(model), *lag_); });
    } else {
      answer(model, {json_, true, "filtered"},
             [&] { return Filter(SemiMarkovFeed::for_probabilities(model)); });
    }
  }

 private:
  template <std::invocable Make>
  void answer(const Hmm& model, const Answers::Layout& layout, Make make) const {
    const Source source(files_.data);
    Answers answers(model, layout);
    std::optional<std::invoke_result_t<Make>> stream;  // empty once the sequence is impossible
    const auto take = [&](const StreamedStep& step) {
      if (step.step == 0) {
        if (stream) finish(*stream, answers);
        answers.start(step.sequence);
        stream.emplace(make());
      }
      try {
        if (stream) return push(*stream, step.values, answers);
      } catch (const ImpossibleSequence&) {
        warn(fmt::format("{}, line {}: sequence \"{}\" is impossible from step {}", source.name(),
                         step.line, step.sequence, step.step));
        stream.reset();
      }
      while (answers.given() <= step.step) answers.give(std::nullopt);
    };
    const auto read = [&](std::span<char> buffer) {
      answers.output().flush();
      return source.read(buffer);
    };
    try {
      stream_data(source.name(), model, files_.options,
                  {read, take, [](const std::string& warning) { warn(warning); }});
    } catch (const InvalidInput&) {
      answers.output().flush();  // the rows before a bad one keep their answers
      throw;
    }
    if (stream) finish(*stream, answers);
    answers.output().close();
  }

  Input::Paths files_{.data = "-", .takes_potentials = false};
  std::optional<std::size_t> lag_;
  bool viterbi_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> stream_command() { return std::make_unique<StreamCommand>(); }

}  // namespace trellis::cli
