#pragma once

#include <string>
#include <trellis/models/data_file.hpp>
#include <trellis/models/semi_markov.hpp>

#include "arguments.hpp"
#include "input_chain.hpp"
#include "json.hpp"

namespace trellis::cli {

/// These print any warnings. The options receive the names of the model's columns.
Hmm read_model(const std::string& path, DataOptions& options);
DataFile read_data(const std::string& path, const Hmm& model, const DataOptions& options);

/// A table that holds only a model's covariates, from the named option; empty if it has none.
Series read_covariates(const std::string& path, const Hmm& model, std::string_view option);

/// "2 states, gaussian emission" and "1 sequence, 100 steps".
std::string outline(const Hmm& model);
std::string extent(const DataFile& data);

/// The emission's name when the input is arrays.
inline constexpr std::string_view potentials_name = "log-potentials";

/// A model and data for it, from the arguments MODEL and DATA. If those are arrays of
/// log-potentials, `model` only names the states and `data` only counts the steps.
struct Input {
  struct Paths {
    std::string model;
    std::string data;
    DataOptions options;

    bool takes_potentials = true;  ///< False for a command that needs more than `batch`.
    std::string initial;
    std::string final;
    std::vector<std::string> state_names;

    /// After the command's own options, as it ends the help.
    void declare(Arguments& arguments);
  };

  explicit Input(const Paths& paths);
  Input(const Hmm& hmm, const DataFile& file);
  Input(Hmm hmm, DataFile file, InputChain chain);

  Series series(std::size_t sequence) const;

  /// The model, the data and the instruction set, on one line.
  std::string summary() const;

  /// Throws InvalidInput, with the line, if a sequence is impossible under the model.
  void require_possible() const;

  /// Throws InvalidInput if so many tables of numbers, step by node of the chain, would not fit.
  void require_tables(std::size_t count, std::string_view what) const;

  Hmm model;
  DataFile data;
  InStates<Batch<Segmented<InputChain>>> batch;  ///< Whether or not the model has durations.
};

/// Writes "states" and "sequences". `fields(index)` writes what follows a sequence's name.
void write_sequences(Json& json, const Input& input,
                     const std::function<void(std::size_t)>& fields);

/// The fields of a sequence that has no answer.
void write_impossible(Json& json, std::size_t step);

}  // namespace trellis::cli
