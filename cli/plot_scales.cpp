#include "plot_scales.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <trellis/models/data/cell_text.hpp>

#include "svg.hpp"
#include "text.hpp"

namespace trellis::cli {
namespace {

constexpr double farthest = 1e307;  // The difference of two such numbers is still finite.

/// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double round_gap(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

/// With the digits that tell ticks `gap` apart, on an axis that reaches `size`.
std::string tick_label(double value, double gap, double size) {
  const auto power = [](double x) { return static_cast<int>(std::floor(std::log10(x) + 1e-9)); };
  if (size >= 1e12 || size < 1e-4) {
    return fmt::format("{:.{}g}", value, power(size) - power(gap) + 1);
  }
  std::string label = fmt::format("{:.{}f}", std::abs(value), std::max(0, -power(gap)));
  for (std::size_t at = std::min(label.find('.'), label.size()); size >= 1e4 && at > 3;) {
    label.insert(at -= 3, ",");
  }
  return value < 0 ? "−" + label : label;
}

/// The times at the two edges of the plot, if they are numbers that rise evenly.
std::optional<Scale> even_times(const DataFile& data, std::size_t steps) {
  const auto time = [&](std::size_t step) {
    return detail::parse_number(data.time(step)).value_or(missing);
  };
  const auto after_start = [&](std::size_t step) { return time(step) - time(0); };
  const double gap = after_start(steps - 1) / static_cast<double>(steps - 1);
  const bool rises = gap > std::max(1e-12 * std::abs(time(0)), 1e-300) &&
                     gap < farthest / static_cast<double>(steps);
  if (!rises) return {};
  for (std::size_t step = 0; step < steps; step += 1 + (steps / Timeline::width)) {
    if (!(std::abs((after_start(step) / gap) - static_cast<double>(step)) < 0.1)) return {};
  }
  return Scale{time(0) - (gap / 2), time(steps - 1) + (gap / 2)};
}

std::string rgb(double red, double green, double blue) {
  const auto byte = [](double share) { return std::lround(255 * share); };
  return fmt::format("#{:02x}{:02x}{:02x}", byte(red), byte(green), byte(blue));
}

}  // namespace

Scale Scale::around(double low, double high) {
  if (low > high) return {0, 1};
  low = std::clamp(low, -farthest, farthest);
  high = std::clamp(high, -farthest, farthest);
  const double spare = low == high ? std::max(1.0, std::abs(low) / 10)
                                   : std::max({(high - low) / 20, std::abs(low) * 1e-13, 1e-300});
  return {low - spare, high + spare};
}

double Scale::place(double value) const {
  return (std::clamp(value, low, high) - low) / (high - low);
}

std::vector<Tick> Scale::ticks(double gaps, bool whole) const {
  const double gap = std::max(round_gap((high - low) / gaps), whole ? 1.0 : 0.0);
  std::vector<Tick> found;
  for (auto index = std::llround(std::ceil(low / gap));; ++index) {
    const double value = static_cast<double>(index) * gap;
    if (value > high) return found;
    found.push_back({place(value), tick_label(value, gap, std::max(-low, high))});
  }
}

Timeline::Timeline(const DataFile& data) : data_(data), steps_(data.series().rows()) {}

std::string Timeline::title() const {
  if (shows_times()) return data_.time_name()->empty() ? "index" : shortened(*data_.time_name());
  const std::size_t sequences = data_.lengths().size();
  return sequences == 1 ? "step" : fmt::format("step, through {} sequences", sequences);
}

std::vector<Tick> Timeline::ticks(double gaps) const {
  const auto steps = static_cast<double>(steps_);
  if (const auto times = shows_times() ? even_times(data_, steps_) : std::nullopt) {
    return times->ticks(gaps, times->high - times->low >= steps);
  }
  std::vector<Tick> found = Scale{-0.5, steps - 0.5}.ticks(gaps, true);
  for (Tick& tick : found) {
    const auto step = static_cast<std::size_t>(tick.place * steps);
    if (shows_times()) tick.label = shortened(data_.time(step));
  }
  return found;
}

std::vector<Tick> Timeline::ticks() const {
  const auto collide = [](const Tick& a, const Tick& b) {
    return (b.place - a.place) * width < Svg::width_of(b.label) + Svg::font_size;
  };
  std::vector<Tick> found;
  for (const double gaps : {10, 5, 2}) {
    found = ticks(gaps);
    if (std::ranges::adjacent_find(found, collide) == found.end()) break;
  }
  return found;
}

std::string Palette::colour(std::size_t index) const {
  // Okabe and Ito's colours, which stay apart for colour-blind readers.
  constexpr std::array few{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                           "#56b4e9", "#d55e00", "#f0e442"};
  if (size() <= few.size()) return few.at(index);
  // Round the hues from blue to red, with neighbours light and dark in turn.
  const double hue = 0.7 - (0.75 * static_cast<double>(index) / static_cast<double>(size() - 1));
  const auto channel = [&](double peak) {
    return (index % 2 == 0 ? 0.42 : 0.66) + (0.32 * std::cos(2 * std::numbers::pi * (hue - peak)));
  };
  return rgb(channel(0), channel(1.0 / 3), channel(2.0 / 3));
}

std::string Palette::label(std::size_t index) const {
  const auto first = [&](std::size_t of) { return ((of * states_.size()) + size() - 1) / size(); };
  const std::size_t last = first(index + 1) - 1;
  const std::string name = shortened(states_[first(index)]);
  return last == first(index) ? name : name + " to " + shortened(states_[last]);
}

std::string grey(double darkness) {
  const double light = 1 - (0.87 * darkness);
  return rgb(light, light, light);
}

}  // namespace trellis::cli
