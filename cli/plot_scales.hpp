#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <trellis/batch.hpp>
#include <trellis/models/data_file.hpp>
#include <vector>

// How a plot turns numbers and steps into places, and states into colours.
namespace trellis::cli {

struct Tick {
  double place;  ///< From 0 to 1 along the axis.
  std::string label;
};

/// An axis of numbers.
struct Scale {
  double low;
  double high;

  /// Holds the range with a little to spare, even if it is a single number or empty.
  static Scale around(double low, double high);

  double place(double value) const;
  /// At round numbers, with at most `gaps` gaps between them.
  std::vector<Tick> ticks(double gaps, bool whole) const;
};

/// The steps of all the sequences end to end. Each has a bin of its own, or if they are many, each
/// pixel does.
class Timeline {
 public:
  static constexpr std::size_t width = 720;

  explicit Timeline(const DataFile& data);

  std::size_t bins() const { return is_binned() ? width : steps_; }
  /// Whether any bin has more than one step.
  bool is_binned() const { return steps_ > 3 * width; }
  StepRange steps(std::size_t bin) const {
    return {bin * steps_ / bins(), (bin + 1) * steps_ / bins()};
  }
  /// The x of a bin's left edge and of its middle.
  double edge(std::size_t bin) const {
    return static_cast<double>(bin * width) / static_cast<double>(bins());
  }
  double middle(std::size_t bin) const { return (edge(bin) + edge(bin + 1)) / 2; }
  /// The x at which a step starts.
  double start(std::size_t step) const {
    return static_cast<double>(step * width) / static_cast<double>(steps_);
  }

  /// A single sequence is labelled by the data's own dates or indices, if it has them.
  std::string title() const;
  std::vector<Tick> ticks() const;

 private:
  bool shows_times() const { return data_.lengths().size() == 1 && data_.time_name(); }
  std::vector<Tick> ticks(double gaps) const;

  const DataFile& data_;
  std::size_t steps_;
};

/// A colour for each state, or if there are too many, for each run of neighbouring states.
class Palette {
 public:
  explicit Palette(const std::vector<std::string>& states) : states_(states) {}

  std::size_t size() const { return std::min(states_.size(), most_colours); }
  std::size_t index_of(std::size_t state) const { return state * size() / states_.size(); }
  std::string colour(std::size_t index) const;
  std::string label(std::size_t index) const;

 private:
  static constexpr std::size_t most_colours = 20;

  const std::vector<std::string>& states_;
};

/// From white at 0 to nearly black at 1.
std::string grey(double darkness);

}  // namespace trellis::cli
