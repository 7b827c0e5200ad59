#include <algorithm>
#include <cmath>
#include <trellis/models/crf.hpp>
#include <trellis/models/limits.hpp>

#include "commands.hpp"
#include "options.hpp"
#include "paths.hpp"

namespace trellis::cli {
namespace {

void warn_if_unrelated(const Crf& model, const CrfDataFile& file) {
  const std::vector<std::string>& names = file.data().feature_names().names();
  const auto is_known = [&](const auto& name) {
    return model.feature_names().find(name).has_value();
  };
  if (file.data().tokens() == 0 || std::ranges::any_of(names, is_known)) return;
  warn(fmt::format("the model knows none of the features in {}", file.source()));
}

class CrfTag : public Command {
 public:
  Description describe() const override {
    return {
        "crf-tag", "Label tokens with a linear-chain CRF",
        R"(DATA is as for crf-train. The first field of a line is read only by --evaluate, and may be
empty. The output has a line for each token, and a blank line after each sequence.

Examples:
  trellis crf-tag tagger.json test.txt --evaluate
  trellis crf-tag tagger.json pool.txt --entropy --n-best 3 --json)"};
  }

  void declare(Arguments& arguments) override {
    arguments.text({"MODEL", "", "A model file from crf-train"}, model_);
    arguments.text({"DATA", "", "Tokens, or - for standard input"}, data_);
    arguments.whole({"--n-best", "N", "List this many labellings, one in each column"}, n_best_,
                    {1, TagOptions::most_n_best});
    arguments.flag("--probability", "Give each labelling's probability", options_.probability);
    arguments.flag("--marginals", "Give each label's probability at each token",
                   options_.marginals);
    arguments.flag("--entropy", "Give each sequence's entropy, in nats", options_.entropy);
    arguments.flag("--evaluate", "Only report the agreement with the data's labels", evaluate_);
    arguments.flag("--partial", "Read the data's labels as crf-train --partial does", partial_);
    declare_json(arguments, json_);
    declare_threads(arguments);
    arguments.exclusive("--evaluate", {"--n-best", "--probability", "--marginals", "--entropy"});
    arguments.needs({"--partial"}, "--evaluate");
  }

  void run() override {
    const Crf model = load_crf(model_);
    const CrfLabels given = partial_ ? CrfLabels::partial : CrfLabels::required;
    const CrfDataFile file = load_crf_data(data_, evaluate_ ? given : CrfLabels::ignored);
    warn_if_unrelated(model, file);
    options_.n_best = n_best_.value_or(0);
    options_.probability |= json_;
    require_memory(bytes_of<State>(options_.n_best, file.data().tokens()),
                   fmt::format("--n-best {}", options_.n_best));
    std::vector<Tagging> taggings;
    try {
      taggings = tag(model, file.data(), options_);
    } catch (const InvalidToken& fault) {
      file.refuse(fault);
    }
    if (evaluate_) {
      print_accuracy(tag_accuracy(model, file.data(), taggings));
    } else {
      json_ ? print_as_json(model, file, taggings) : print_as_text(model, taggings);
    }
  }

 private:
  void print_accuracy(const TagAccuracy& found) const {
    const double tokens = found.of_tokens();
    const double sequences = found.of_sequences();
    if (json_) {
      print_json([&](Json& json) {
        json.field("tokens", found.tokens);
        json.field("accuracy", tokens);
        json.field("sequences", found.sequences);
        json.field("sequence_accuracy", sequences);
      });
      return;
    }
    Output output;
    output.print("Tokens right: {} of {} ({})\n", found.tokens_right, found.tokens,
                 percent(tokens));
    output.print("Sequences right: {} of {} ({})\n", found.sequences_right, found.sequences,
                 percent(sequences));
    output.close();
  }

  void print_as_json(const Crf& model, const CrfDataFile& file,
                     const std::vector<Tagging>& taggings) const {
    print_json([&](Json& json) {
      json.field("labels", model.labels());
      json.key("sequences").array([&] {
        for (std::size_t sequence = 0; sequence < taggings.size(); ++sequence) {
          json.object([&] {
            json.field("line", file.line(sequence));
            write_tagging(json, taggings[sequence]);
          });
        }
      });
    });
  }

  void write_tagging(Json& json, const Tagging& tagging) const {
    write_path(json.key("viterbi"), {tagging.labels, *tagging.log_probability},
               std::exp(*tagging.log_probability));
    if (n_best_) {
      json.key("n_best").array([&] {
        for (const auto& path : tagging.n_best) write_path(json, path, path.posterior_probability);
      });
    }
    if (options_.entropy) json.field("entropy", tagging.entropy);
    if (options_.marginals) json.field("marginals", tagging.marginals);
  }

  void print_as_text(const Crf& model, const std::vector<Tagging>& taggings) const {
    std::vector<std::string> names;
    for (const std::string& label : model.labels()) names.push_back(printable(label));
    Output output;
    for (const Tagging& tagging : taggings) {
      const auto others = std::span(tagging.n_best).subspan(n_best_ ? 1 : 0);
      if (tagging.log_probability) {
        output.print("@probability\t{}", significant(std::exp(*tagging.log_probability)));
        for (const auto& path : others)
          output.print("\t{}", significant(path.posterior_probability));
        output.write('\n');
      }
      if (tagging.entropy) output.print("@entropy\t{}\n", significant(*tagging.entropy));
      for (std::size_t token = 0; token < tagging.labels.size(); ++token) {
        output.write(names[tagging.labels[token]]);
        for (const Path& path : others) {
          output.write('\t');
          output.write(names[path.states[token]]);
        }
        for (std::size_t label = 0; options_.marginals && label < names.size(); ++label) {
          output.print("\t{}:{:.6f}", names[label], tagging.marginals(token, label));
        }
        output.write('\n');
      }
      output.write('\n');
    }
    output.close();
  }

  std::string model_;
  std::string data_;
  std::optional<std::size_t> n_best_;
  TagOptions options_;
  bool evaluate_ = false;
  bool partial_ = false;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> crf_tag_command() { return std::make_unique<CrfTag>(); }

}  // namespace trellis::cli
