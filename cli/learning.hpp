#pragma once

#include <optional>
#include <string>
#include <trellis/models/data_file.hpp>
#include <trellis/models/fit.hpp>
#include <vector>

#include "arguments.hpp"
#include "progress.hpp"

namespace trellis::cli {

/// The options that `fit` and `select` share, and the data that they describe.
struct Learning {
  std::string data_path;
  DataOptions data_options;
  std::vector<std::string> transition_covariates;
  Search search;
  FitOptions options;

  std::optional<std::size_t> min_duration;
  std::optional<std::size_t> max_duration;
  std::optional<double> pseudocount;
  std::optional<double> initial_pseudocount;
  std::optional<double> transition_pseudocount;
  std::optional<double> emission_pseudocount;

  /// Each of these starts a group in the help.
  void declare_family(Arguments& arguments);
  void declare_updates(Arguments& arguments);
  void declare_prior(Arguments& arguments);

  /// Reads the data for a starting model.
  DataFile read_for(const Hmm& start);
  /// Reads the data for the chosen family, and completes `search`.
  DataFile read_for_search();

  /// Throws InvalidInput if that many starts, which run side by side, would not fit in memory.
  void require_room(const DataFile& data, std::size_t states, std::size_t starts) const;

  /// Saves a model of the data that were read, with the names of their columns.
  void save(const Hmm& model, const std::string& path) const;

  /// `options`, with the prior filled in, reporting to the line.
  FitOptions reporting_to(ProgressLine& line) const;
};

/// Throws if the file could not be written, so that no long fit is lost for it.
void check_model_destination(const std::string& path, const std::string& data_path);

}  // namespace trellis::cli
