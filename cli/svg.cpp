#include "svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "text.hpp"

namespace trellis::cli {
namespace {

constexpr double margin = 10;
constexpr double baseline = 0.35 * Svg::font_size;  // Below the middle of a line.

double tenths(double pixels) { return (std::round(10 * pixels) / 10) + 0.0; }

}  // namespace

Shape& Shape::move(double x, double y) {
  text_ += fmt::format("M{} {}", tenths(x), y_ = tenths(y));
  return *this;
}

Shape& Shape::line(double x, double y) {
  text_ += fmt::format("L{} {}", tenths(x), y_ = tenths(y));
  return *this;
}

Shape& Shape::stair(double x, double y) {
  if (tenths(y) != y_) text_ += fmt::format("H{}V{}", tenths(x), y_ = tenths(y));
  return *this;
}

Shape& Shape::across(double x) {
  text_ += fmt::format("H{}", tenths(x));
  return *this;
}

Shape& Shape::box(const Box& box) {
  return move(box.left, box.top).stair(box.right(), box.bottom()).across(box.left);
}

Shape& Shape::dot(double x, double y) { return move(x, y).across(x); }

double Svg::width_of(std::string_view text) {
  double ems = 0;
  for (const unsigned char byte : printable(text)) {
    const bool is_wide = byte >= 0xE0 || byte == 'W' || byte == 'M';
    if (starts_character(static_cast<char>(byte))) {
      ems += is_wide ? 1 : byte >= 'A' && byte <= 'Z' ? 0.72 : 0.56;
    }
  }
  return ems * font_size;
}

void Svg::fill(const Shape& shape, std::string_view colour) {
  if (shape.text().empty()) return;
  body_ += fmt::format("<path fill=\"{}\" shape-rendering=\"crispEdges\" d=\"{}\"/>\n", colour,
                       shape.text());
}

void Svg::stroke(const Shape& shape, std::string_view colour, double width) {
  if (shape.text().empty()) return;
  body_ += fmt::format("<path fill=\"none\" stroke=\"{}\" stroke-width=\"{}\" d=\"{}\"/>\n", colour,
                       tenths(width), shape.text());
}

void Svg::fill(const Box& box, std::string_view colour) {
  fill(Shape().box(box), colour);
  include(box);
}

void Svg::text(double x, double y, std::string_view text, Anchor anchor) {
  constexpr std::array names{"start", "middle", "end"};
  const int halves = static_cast<int>(anchor);
  body_ += fmt::format("<text x=\"{}\" y=\"{}\" text-anchor=\"{}\">{}</text>\n", tenths(x),
                       tenths(y + baseline), names.at(halves), xml_text(text));
  const double width = width_of(text);
  include({x - (halves * width / 2), y - (font_size / 2), width, font_size});
}

void Svg::upright_text(double x, double y, std::string_view text) {
  body_ += fmt::format(
      "<text transform=\"translate({} {}) rotate(-90)\" text-anchor=\"middle\">{}</text>\n",
      tenths(x + baseline), tenths(y), xml_text(text));
  const double height = width_of(text);
  include({x - (font_size / 2), y - (height / 2), font_size, height});
}

void Svg::include(const Box& box) {
  const double left = std::min(bounds_.left, box.left);
  const double top = std::min(bounds_.top, box.top);
  bounds_ = {left, top, std::max(bounds_.right(), box.right()) - left,
             std::max(bounds_.bottom(), box.bottom()) - top};
}

std::string Svg::document(std::string_view title) const {
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{2}" height="{3}" viewBox="{0} {1} {2} {3}" role="img">
<title>{4}</title>
<rect x="{0}" y="{1}" width="{2}" height="{3}" fill="white"/>
<g font-family="Helvetica, Arial, sans-serif" font-size="{5}" fill="{6}" stroke-linecap="round" stroke-linejoin="round">
{7}</g>
</svg>
)",
      std::floor(bounds_.left - margin), std::floor(bounds_.top - margin),
      std::ceil(bounds_.width + (2 * margin)), std::ceil(bounds_.height + (2 * margin)),
      xml_text(title), font_size, ink, body_);
}

}  // namespace trellis::cli
