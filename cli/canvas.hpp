#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plot_scales.hpp"
#include "svg.hpp"

namespace trellis::cli {

/// Panels, one below the other, that share a time axis and a legend.
class Canvas {
 public:
  /// An entry of the legend, after the states.
  struct Key {
    enum class Mark { box, line, tick };

    std::string label;
    std::string colour;
    Mark mark = Mark::box;

    bool operator==(const Key&) const = default;
  };

  /// Both must outlive the canvas.
  Canvas(const DataFile& data, const std::vector<std::string>& states)
      : time(data), palette(states), data_(data) {}

  /// Makes room for a panel. Call `frame` once it is drawn.
  Box add_panel(double height, double space_above);
  /// Draws the border, the ends of the sequences, and the labels on the left.
  void frame(const Box& panel, const std::vector<Tick>& ticks, std::string_view title = {});
  /// Adds a key, unless the legend has it.
  void explain(const Key& key);
  /// Adds a line below the legend.
  void remark(std::string text) { remarks_.push_back(std::move(text)); }

  /// Draws the time axis and the legend, and returns the SVG document.
  std::string finish(std::string_view title);

  Svg svg;
  Timeline time;
  Palette palette;

 private:
  /// Empty if they are too many to tell apart.
  std::vector<Box> sequences() const;
  void draw_time_axis();
  void draw_keys(std::string_view heading, const std::vector<Key>& keys);

  const DataFile& data_;
  double bottom_ = 0;
  std::vector<std::pair<double, std::string>> titles_;  ///< With the y of their middles.
  std::vector<Key> keys_;
  std::vector<std::string> remarks_;
};

}  // namespace trellis::cli
