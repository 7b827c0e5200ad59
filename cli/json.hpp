#pragma once

#include <cmath>
#include <concepts>
#include <optional>
#include <ranges>
#include <string_view>
#include <trellis/table.hpp>
#include <utility>

#include "output.hpp"
#include "text.hpp"

namespace trellis::cli {

/// Writes JSON as it goes. Infinities are the strings "inf" and "-inf", and NaN is null.
class Json {
 public:
  explicit Json(Output& output) : output_(output) {}

  /// `members` writes fields; `items` writes values.
  template <std::invocable Members>
  void object(Members members) {
    enclose('{', members, '}');
  }
  template <std::invocable Items>
  void array(Items items) {
    enclose('[', items, ']');
  }

  /// The next thing written is this key's value.
  Json& key(std::string_view name) {
    value(name);
    output_.write(':');
    follows_value_ = false;
    return *this;
  }
  template <class T>
  void field(std::string_view name, const T& content) {
    key(name).value(content);
  }

  void value(std::string_view text) {
    if (!is_plain(text)) return next().write(json_text(text));
    next().write('"');
    output_.write(text);
    output_.write('"');
  }
  void value(std::same_as<bool> auto truth) { next().write(truth ? "true" : "false"); }
  template <std::unsigned_integral T>
    requires(!std::same_as<T, bool>)
  void value(T count) {
    next().number(static_cast<std::size_t>(count));
  }
  void value(double number) {
    if (std::isfinite(number)) {
      next().number(number);
    } else {
      next().write(std::isnan(number) ? "null" : number > 0 ? "\"inf\"" : "\"-inf\"");
    }
  }
  template <class T>
  void value(const std::optional<T>& maybe) {
    maybe ? value(*maybe) : next().write("null");
  }
  template <std::ranges::range R>
    requires(!std::convertible_to<const R&, std::string_view>)
  void value(const R& items) {
    array([&] {
      for (const auto& item : items) value(item);
    });
  }
  void value(const Table<double>& table) { rows(table, 0, table.rows()); }

  /// The rows from `first` up to but not including `end`.
  void rows(const Table<double>& table, std::size_t first, std::size_t end) {
    array([&] {
      for (std::size_t row = first; row < end; ++row) value(table.row(row));
    });
  }

 private:
  Output& next() {
    if (std::exchange(follows_value_, true)) output_.write(',');
    return output_;
  }

  template <std::invocable Content>
  void enclose(char open, Content& content, char close) {
    next().write(open);
    follows_value_ = false;
    content();
    output_.write(close);
    follows_value_ = true;
  }

  Output& output_;
  bool follows_value_ = false;
};

/// Prints one object on a line of standard output. `members(json)` writes its fields.
template <std::invocable<Json&> Members>
void print_json(Members members) {
  Output output;
  Json json(output);
  json.object([&] { members(json); });
  output.write('\n');
  output.close();
}

}  // namespace trellis::cli
