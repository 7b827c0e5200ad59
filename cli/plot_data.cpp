#include "plot_data.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "text.hpp"

namespace trellis::cli {
namespace {

constexpr double space_above = 14;
constexpr double symbol_height = 16;
constexpr std::size_t most_symbols = 12;
constexpr std::size_t shades = 16;
constexpr std::string_view missing_colour = "#c00000";

/// The least, the quartiles and the greatest.
using Spread = std::array<double, 4>;

Spread spread_of(std::vector<double>& values) {
  if (values.empty()) return {missing, missing, missing, missing};
  const auto quarter = static_cast<std::ptrdiff_t>(values.size() / 4);
  const auto lower = values.begin() + quarter;
  const auto upper = values.end() - 1 - quarter;
  std::ranges::nth_element(values, lower);
  const double lower_quartile = *lower;
  std::nth_element(lower, upper, values.end());
  return {std::ranges::min(values), lower_quartile, *upper, std::ranges::max(values)};
}

class ColumnPlot {
 public:
  ColumnPlot(Canvas& canvas, const Input& input, std::size_t column, std::span<const State> path)
      : canvas_(canvas), time_(canvas.time), input_(input), column_(column), path_(path) {}

  void draw_numbers(double height) {
    panel_ = canvas_.add_panel(height, space_above);
    std::vector<Spread> spreads;
    std::vector<double> means;
    double low = infinity<double>;
    double high = -low;
    for (std::size_t bin = 0; bin < time_.bins(); ++bin) {
      std::vector<double> values = observed(bin);
      spreads.push_back(spread_of(values));
      means.push_back(state_mean(bin));
      low = std::fmin(low, spreads.back().front());
      high = std::fmax(high, spreads.back().back());
    }
    scale_ = Scale::around(low, high);
    if (time_.is_binned()) {
      draw_band(spreads, 0, {"range", grey(0.22)});
      draw_band(spreads, 1, {"middle half", grey(0.55)});
    } else {
      draw_points();
    }
    draw_means(means);
    finish(scale_.ticks(height / 24, input_.model.emission().is_discrete(column_)));
  }

  /// A row for each symbol; the rarest share the last if there are too many.
  void draw_symbols(const std::vector<std::string>& symbols) {
    std::vector<Tick> ticks;
    const std::vector<std::size_t> row_of = choose_rows(symbols, ticks);
    const auto rows = static_cast<double>(ticks.size());
    panel_ = canvas_.add_panel(symbol_height * std::max(rows, 4.0), space_above);

    Table<double> shares(time_.bins(), ticks.size());
    for (std::size_t bin = 0; bin < time_.bins(); ++bin) {
      const std::vector<double> values = observed(bin);
      for (const double symbol : values) ++shares(bin, row_of[static_cast<std::size_t>(symbol)]);
      for (double& share : shares.row(bin)) share /= static_cast<double>(values.size());
    }
    time_.is_binned() ? draw_shares(shares) : draw_marks(shares);
    finish(ticks);
  }

 private:
  double value(std::size_t step) const { return input_.data.series()(step, column_); }
  double y(double number) const { return panel_.bottom() - (scale_.place(number) * panel_.height); }

  std::vector<double> observed(std::size_t bin) const {
    const StepRange steps = time_.steps(bin);
    std::vector<double> values;
    values.reserve(steps.length());
    for (std::size_t step = steps.first; step < steps.end; ++step) {
      if (!is_missing(value(step))) values.push_back(value(step));
    }
    return values;
  }

  /// Shapes are gathered by colour, with one more for steps that have no state.
  std::vector<Shape> shapes_by_state() const { return std::vector<Shape>(colours() + 1); }
  std::size_t colours() const { return canvas_.palette.size(); }
  std::size_t colour_at(std::size_t step) const {
    return path_[step] < input_.model.states() ? canvas_.palette.index_of(path_[step]) : colours();
  }
  std::string colour(std::size_t index) const {
    return index < colours() ? canvas_.palette.colour(index) : grey(0.6);
  }

  /// NaN unless the path gives the whole bin one mean, and there is room to show it.
  double state_mean(std::size_t bin) const {
    const Emission& emission = input_.model.emission();
    const StepRange steps = time_.steps(bin);
    const auto states = path_.subspan(steps.first, steps.length());
    const bool varies = std::ranges::count(states, states[0]) < std::ssize(states) ||
                        (emission.covariates() > 0 && time_.edge(1) < 3);
    if (varies || colour_at(steps.first) == colours()) return missing;
    return emission.expected_value(states[0], input_.data.series().row(steps.first), column_);
  }

  void draw_band(const std::vector<Spread>& spreads, std::size_t from_outside,
                 const Canvas::Key& key) {
    Shape band;
    for (std::size_t bin = 0; bin < spreads.size(); ++bin) {
      if (is_missing(spreads[bin][0])) continue;
      const double top = y(spreads[bin][3 - from_outside]) - 0.5;
      band.box({time_.edge(bin), top, 1, y(spreads[bin][from_outside]) + 0.5 - top});
    }
    canvas_.svg.fill(band, key.colour);
    canvas_.explain(key);
  }

  void draw_points() {
    Shape line;
    std::vector<Shape> dots = shapes_by_state();
    for (const StepRange steps : input_.batch.sequences()) {
      for (std::size_t step = steps.first; step < steps.end; ++step) {
        if (is_missing(value(step))) continue;
        const double x = time_.middle(step);
        const bool is_joined = step > steps.first && !is_missing(value(step - 1));
        is_joined ? line.line(x, y(value(step))) : line.move(x, y(value(step)));
        dots[colour_at(step)].dot(x, y(value(step)));
      }
    }
    if (time_.edge(1) >= 1) canvas_.svg.stroke(line, grey(0.35), 0.8);
    const double size = std::clamp(2.5 * std::sqrt(time_.edge(1)), 2.2, 5.5);
    for (std::size_t index = 0; index < dots.size(); ++index) {
      canvas_.svg.stroke(dots[index], colour(index), size);
    }
  }

  void draw_means(const std::vector<double>& means) {
    Shape line;
    for (std::size_t first = 0, end = 1; first < means.size(); first = end++) {
      while (end < means.size() && means[end] == means[first]) ++end;
      const bool is_in_view = means[first] >= scale_.low && means[first] <= scale_.high;
      if (!is_in_view) continue;
      line.move(time_.edge(first), y(means[first])).across(time_.edge(end));
      canvas_.explain(
          {"mean of the Viterbi state", std::string(Svg::ink), Canvas::Key::Mark::line});
    }
    canvas_.svg.stroke(line, Svg::ink, 1.3);
  }

  /// Returns each symbol's row, and labels the rows.
  std::vector<std::size_t> choose_rows(const std::vector<std::string>& symbols,
                                       std::vector<Tick>& ticks) const {
    std::vector<std::size_t> order(symbols.size());
    std::iota(order.begin(), order.end(), 0);
    const std::size_t rows = std::min(symbols.size(), most_symbols);
    if (rows < symbols.size()) {
      std::vector<std::size_t> counts(symbols.size());
      for (std::size_t step = 0; step < path_.size(); ++step) {
        if (!is_missing(value(step))) ++counts[static_cast<std::size_t>(value(step))];
      }
      std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
        return std::pair(counts[b], a) < std::pair(counts[a], b);
      });
    }
    std::vector<std::size_t> row_of(symbols.size(), rows - 1);
    for (std::size_t row = 0; row < rows; ++row) {
      row_of[order[row]] = row;
      ticks.push_back({1 - ((static_cast<double>(row) + 0.5) / static_cast<double>(rows)),
                       shortened(symbols[order[row]])});
    }
    if (rows < symbols.size()) ticks.back().label = counted(symbols.size() - rows + 1, "other");
    return row_of;
  }

  Box cell(StepRange bins, std::size_t row, std::size_t rows) const {
    const double height = panel_.height / static_cast<double>(rows);
    return {time_.edge(bins.first), panel_.top + (static_cast<double>(row) * height) + 1,
            std::max(time_.edge(bins.length()), 0.7), height - 2};
  }

  void draw_marks(const Table<double>& shares) {
    std::vector<Shape> marks = shapes_by_state();
    for (std::size_t step = 0; step < shares.rows(); ++step) {
      for (std::size_t row = 0; row < shares.columns(); ++row) {
        if (shares(step, row) != 1) continue;
        marks[colour_at(step)].box(cell({step, step + 1}, row, shares.columns()));
      }
    }
    for (std::size_t index = 0; index < marks.size(); ++index) {
      canvas_.svg.fill(marks[index], colour(index));
    }
  }

  void draw_shares(const Table<double>& shares) {
    Scale range{1, 0};
    for (const double share : shares.entries()) {
      range = {std::fmin(range.low, share), std::fmax(range.high, share)};
    }
    if (range.low >= range.high) range = {0, 1};
    const auto shade = [&](std::size_t bin, std::size_t row) {
      const double share = shares(bin, row);
      return is_missing(share) ? 0 : std::lround(range.place(share) * (shades - 1));
    };
    std::array<Shape, shades> cells;
    for (std::size_t row = 0; row < shares.columns(); ++row) {
      for (std::size_t first = 0, end = 1; first < shares.rows(); first = end++) {
        while (end < shares.rows() && shade(end, row) == shade(first, row)) ++end;
        cells.at(shade(first, row)).box(cell({first, end}, row, shares.columns()));
      }
    }
    const Box bar{panel_.right() + 8, panel_.top, 10, panel_.height};
    for (std::size_t index = 1; index < shades; ++index) {
      const double height = bar.height / shades;
      const auto level = static_cast<double>(index);
      cells.at(index).box({bar.left, bar.bottom() - ((level + 1) * height), bar.width, height});
      canvas_.svg.fill(cells.at(index), grey(level / (shades - 1)));
    }
    canvas_.svg.stroke(Shape().box(bar).line(bar.left, bar.top), Svg::ink, 0.5);
    canvas_.svg.text(bar.right() + 4, bar.top + 6, percent(range.high));
    canvas_.svg.text(bar.right() + 4, bar.top + (bar.height / 2), "share");
    canvas_.svg.text(bar.right() + 4, bar.bottom() - 6, percent(range.low));
  }

  /// Marks the bins that are mostly missing, and frames the panel.
  void finish(const std::vector<Tick>& ticks) {
    Shape rug;
    for (std::size_t bin = 0; bin < time_.bins(); ++bin) {
      if (2 * observed(bin).size() >= time_.steps(bin).length()) continue;
      rug.move(time_.middle(bin), panel_.bottom() - 6).line(time_.middle(bin), panel_.bottom());
      canvas_.explain({time_.is_binned() ? "mostly missing" : "missing",
                       std::string(missing_colour), Canvas::Key::Mark::tick});
    }
    canvas_.svg.stroke(rug, missing_colour, 1.3);
    const auto fitting = static_cast<std::size_t>((panel_.height + space_above) / 7);
    canvas_.frame(panel_, ticks, shortened(input_.data.column_names()[column_], fitting));
  }

  Canvas& canvas_;
  const Timeline& time_;
  const Input& input_;
  std::size_t column_;
  std::span<const State> path_;
  Box panel_;
  Scale scale_{0, 1};
};

}  // namespace

void draw_column(Canvas& canvas, const Input& input, std::size_t column,
                 std::span<const State> path, double height) {
  ColumnPlot plot(canvas, input, column, path);
  const Alphabet* const alphabet = input.model.emission().alphabet(column);
  alphabet != nullptr ? plot.draw_symbols(alphabet->symbols) : plot.draw_numbers(height);
}

}  // namespace trellis::cli
