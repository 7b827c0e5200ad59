#include <trellis/models/crf.hpp>

#include "commands.hpp"
#include "json.hpp"
#include "learning.hpp"
#include "options.hpp"
#include "progress.hpp"

namespace trellis::cli {
namespace {

std::string ending(const CrfFit& fit) {
  const std::string iterations = counted(fit.iterations, "iteration");
  switch (fit.stopped) {
    case CrfStop::converged:
      return "Converged after " + iterations;
    case CrfStop::max_iterations:
      return "Not converged: stopped at the limit of " + iterations;
    case CrfStop::interrupted:
      return "Not converged: interrupted after " + iterations;
    default:
      return "Found no lower loss after " + iterations;
  }
}

class CrfTrain : public Command {
 public:
  Description describe() const override {
    return {
        "crf-train", "Train a linear-chain CRF on labelled features",
        R"(DATA is in CRFsuite's format: a line has a label and then features, as name or name:value,
with tabs between them, and a blank line ends a sequence. Ctrl-C saves the model so far.

Examples:
  trellis crf-train train.txt --out tagger.json
  trellis crf-train train.txt --bio --l1 0.1 --l2 0.1 --out chunker.json)"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"DATA", "", "Labelled tokens, or - for standard input"}, data_);
    arguments.text({"--out", "FILE", "Where to save the model"}, out_);
    arguments.required("--out");
    arguments.flag("--partial", "Read ? or nothing as an unknown label, and A|B as either",
                   partial_);
    declare_json(arguments, json_);

    arguments.group("The model");
    arguments.flag("--bio", "Let I-X come only after B-X or I-X", options_.bio);
    arguments.texts({"--forbid", "'A B'", "Never let label B come right after A"}, forbidden_);
    arguments.flag("--all-pairs", "Give each feature a weight for every label, seen with it or not",
                   options_.all_pairs);

    arguments.group("The search");
    arguments.real({"--l1", "X", "The penalty on the sum of absolute weights"}, options_.l1, {0});
    arguments.real({"--l2", "X", "The penalty on the sum of squared weights"}, options_.l2, {0});
    arguments.whole({"--max-iterations", "N", "Stop after this many iterations"},
                    options_.max_iterations, {1});
    arguments.real({"--tolerance", "X", "Stop when ten iterations gain less than this share"},
                   options_.tolerance, {0});
    declare_threads(arguments);
  }

  void run() override {
    for (const std::string& move : forbidden_) {
      const std::vector<std::string> labels = split(move, ' ');
      require(labels.size() == 2, "--forbid needs two labels and a space, as in --forbid 'O I-NP'");
      options_.forbidden.emplace_back(labels[0], labels[1]);
    }
    check_model_destination(out_, data_);
    const auto file = load_crf_data(data_, partial_ ? CrfLabels::partial : CrfLabels::required);
    CrfFit fit = train(file);
    save_crf(fit.model, out_);
    if (file.data().label_names().find("?")) {
      fit.warnings.emplace_back("? was learnt as a label; if it means unknown, pass --partial");
    }
    warn(fit.warnings);
    json_ ? print_as_json(fit) : print_for_people(file.data(), fit);
  }

 private:
  CrfFit train(const CrfDataFile& file) const {
    ProgressLine line;
    CrfOptions options = options_;
    options.progress = [&](std::size_t iterations, double loss) {
      return line.show(fmt::format("iteration {}: loss {}", iterations, decimal(loss)));
    };
    try {
      return train_crf(file.data(), options);
    } catch (const InvalidToken& fault) {
      file.refuse(fault);
    } catch (const InvalidInput& error) {
      throw InvalidInput("{}: {}", file.source(), error.what());
    }
  }

  static void print_as_json(const CrfFit& fit) {
    print_json([&](Json& json) {
      json.field("loss", fit.loss);
      json.field("iterations", fit.iterations);
      json.field("stopped", stop_name(fit.stopped));
      json.field("history", fit.history);
      json.field("warnings", fit.warnings);
      json.field("labels", fit.model.labels());
      json.field("features", fit.model.feature_names().size());
    });
  }

  void print_for_people(const CrfData& data, const CrfFit& fit) const {
    Output output;
    output.print("{}, {}, {}\n", counted(data.sequences().size(), "sequence"),
                 counted(data.tokens(), "token"), counted(data.feature_names().size(), "feature"));
    output.print("{}: {}\n\n", counted(fit.model.labels().size(), "label"),
                 printable(listed(fit.model.labels())));
    output.print("Loss: {}\n{}\n", decimal(fit.loss), ending(fit));
    output.print("\nSaved {}, with weights for {}\n", printable(out_),
                 counted(fit.model.feature_names().size(), "feature"));
    output.close();
  }

  std::string data_;
  std::string out_;
  std::vector<std::string> forbidden_;
  CrfOptions options_;
  bool partial_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> crf_train_command() { return std::make_unique<CrfTrain>(); }

}  // namespace trellis::cli
