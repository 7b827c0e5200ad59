#include "canvas.hpp"

#include <algorithm>

#include "text.hpp"

namespace trellis::cli {
namespace {

constexpr std::size_t most_marked_sequences = 60;
constexpr std::size_t most_loose_keys = 7;
constexpr double tick_length = 4;
constexpr double line_height = 20;
constexpr double key_width = 16;

}  // namespace

Box Canvas::add_panel(double height, double space_above) {
  const Box panel{0, bottom_ == 0 ? 0 : bottom_ + space_above, Timeline::width, height};
  bottom_ = panel.bottom();
  return panel;
}

std::vector<Box> Canvas::sequences() const {
  std::vector<Box> spans;
  if (data_.lengths().size() == 1 || data_.lengths().size() > most_marked_sequences) return spans;
  std::size_t first = 0;
  for (const std::size_t length : data_.lengths()) {
    spans.push_back({.left = time.start(first), .width = time.start(length)});
    first += length;
  }
  return spans;
}

void Canvas::frame(const Box& panel, const std::vector<Tick>& ticks, std::string_view title) {
  Shape lines;
  lines.box(panel).line(panel.left, panel.top);
  for (const Box& span : sequences())
    lines.move(span.left, panel.top).line(span.left, panel.bottom());
  for (const Tick& tick : ticks) {
    const double y = panel.bottom() - (tick.place * panel.height);
    lines.move(0, y).across(-tick_length);
    svg.text(-2 * tick_length, y, tick.label, Svg::Anchor::end);
  }
  svg.stroke(lines, Svg::ink, 0.8);
  if (!title.empty()) titles_.emplace_back(panel.top + (panel.height / 2), title);
}

void Canvas::explain(const Key& key) {
  if (std::ranges::find(keys_, key) == keys_.end()) keys_.push_back(key);
}

void Canvas::draw_time_axis() {
  const std::vector<Box> spans = sequences();
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const std::string name = shortened(data_.sequence_names()[index]);
    if (Svg::width_of(name) > spans[index].width) continue;
    svg.text(spans[index].left + (spans[index].width / 2), -line_height / 2, name,
             Svg::Anchor::middle);
  }
  Shape lines;
  for (const Tick& tick : time.ticks()) {
    const double x = tick.place * Timeline::width;
    lines.move(x, bottom_).line(x, bottom_ + tick_length);
    svg.text(x, bottom_ + (0.75 * line_height), tick.label, Svg::Anchor::middle);
  }
  svg.stroke(lines, Svg::ink, 0.8);
  bottom_ += 1.75 * line_height;
  svg.text(Timeline::width / 2.0, bottom_, time.title(), Svg::Anchor::middle);
  bottom_ += line_height / 4;
}

void Canvas::draw_keys(std::string_view heading, const std::vector<Key>& keys) {
  if (keys.empty()) return;
  bottom_ += line_height;
  if (!heading.empty()) svg.text(-2 * tick_length, bottom_, heading, Svg::Anchor::end);
  std::vector<double> widths;
  widths.reserve(keys.size());
  for (const Key& key : keys) widths.push_back(key_width + tick_length + Svg::width_of(key.label));
  const bool is_grid = keys.size() > most_loose_keys;
  double x = 0;
  for (const Key& key : keys) {
    const double width = is_grid ? std::ranges::max(widths) : widths[&key - keys.data()];
    if (x + width > Timeline::width) {
      x = 0;
      bottom_ += line_height;
    }
    const double across = key.mark == Key::Mark::tick ? 2 : key_width;
    const double down = key.mark == Key::Mark::line ? 2 : 10;
    svg.fill(Box{x + ((key_width - across) / 2), bottom_ - (down / 2), across, down}, key.colour);
    svg.text(x + key_width + tick_length, bottom_, key.label);
    x += width + key_width;
  }
}

std::string Canvas::finish(std::string_view title) {
  const double left = svg.left();
  for (const auto& [y, text] : titles_) svg.upright_text(left - (line_height / 2), y, text);
  draw_time_axis();
  std::vector<Key> states;
  states.reserve(palette.size());
  for (std::size_t index = 0; index < palette.size(); ++index) {
    states.push_back({palette.label(index), palette.colour(index)});
  }
  draw_keys("state", states);
  draw_keys("", keys_);
  for (const std::string& text : remarks_) svg.text(0, bottom_ += line_height, text);
  return svg.document(title);
}

}  // namespace trellis::cli
