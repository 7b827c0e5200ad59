#pragma once

#include <string>
#include <string_view>

namespace trellis::cli {

/// In pixels, with y growing downwards.
struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

/// The outline of one SVG path, to a tenth of a pixel.
class Shape {
 public:
  Shape& move(double x, double y);
  Shape& line(double x, double y);
  /// Across to x, and then up or down to y. Nothing is written while y stays the same.
  Shape& stair(double x, double y);
  Shape& across(double x);
  Shape& box(const Box& box);
  /// A stroke with round ends shows it as a disc.
  Shape& dot(double x, double y);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  double y_ = 0;
};

/// A drawing on white, which grows to hold its boxes and text.
class Svg {
 public:
  enum class Anchor { start, middle, end };
  static constexpr double font_size = 13;
  static constexpr std::string_view ink = "#222222";

  /// An estimate, as the font is the viewer's.
  static double width_of(std::string_view text);

  void fill(const Shape& shape, std::string_view colour);
  void stroke(const Shape& shape, std::string_view colour = ink, double width = 1);
  void fill(const Box& box, std::string_view colour);
  /// Any text stays text. `y` is the middle of the line.
  void text(double x, double y, std::string_view text, Anchor anchor = Anchor::start);
  /// Reads upwards, centred on the point.
  void upright_text(double x, double y, std::string_view text);

  /// The least x so far.
  double left() const { return bounds_.left; }
  std::string document(std::string_view title) const;

 private:
  void include(const Box& box);

  std::string body_;
  Box bounds_;
};

}  // namespace trellis::cli
