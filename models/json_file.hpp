#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <trellis/models/parameters.hpp>
#include <type_traits>
#include <vector>

// What the model files share. Each adds overloads of `read` to this namespace for its own types.
// This header is slow to compile, and belongs in their sources only.
namespace trellis::detail::json_file {

using Json = nlohmann::json;

template <class T>
using Tag = std::type_identity<T>;

/// A value in a model file and the path to it, for messages.
struct Node {
  const Json& json;
  std::string place;

  void expect(bool holds, std::string_view wanted) const {
    if (!holds) throw InvalidInput("{} is {}; it must be {}", place, found(), wanted);
  }

  std::string found() const {
    if (json.is_structured()) return json.is_array() ? "a list" : "an object";
    return json.is_string() ? in_quotes(json.get<std::string>()) : json.dump();
  }
};

double read(const Node& node, Tag<double>);
std::size_t read(const Node& node, Tag<std::size_t>);
std::string read(const Node& node, Tag<std::string>);
Table<double> read(const Node& node, Tag<Table<double>>);

template <class T>
std::optional<T> read(const Node& node, Tag<std::optional<T>>) {
  return read(node, Tag<T>{});
}

template <class T>
std::vector<T> read(const Node& node, Tag<std::vector<T>>) {
  node.expect(node.json.is_array(), "a list");
  std::vector<T> values;
  for (const Json& entry : node.json) {
    values.push_back(read(Node{entry, fmt::format("{}[{}]", node.place, values.size())}, Tag<T>{}));
  }
  return values;
}

/// Whether a key of this type may be left out, and then takes its default.
template <class T>
constexpr bool is_optional = requires(T value) { value.has_value(); };

/// An object, all of whose keys must be asked for.
class Fields {
 public:
  explicit Fields(const Node& node) : node_(node) {
    node.expect(node.json.is_object(), "an object");
  }

  template <class T>
  T get(const std::string& key, Tag<T> type = {}) {
    asked_.push_back(key);
    const auto entry = node_.json.find(key);
    if (entry != node_.json.end()) {
      return read(Node{*entry, node_.place == top ? key : node_.place + "." + key}, type);
    }
    if constexpr (is_optional<T>) return T{};
    throw InvalidInput("{} has no key \"{}\"", node_.place, key);
  }

  void refuse_others() const {
    for (const auto& entry : node_.json.items()) {
      if (std::ranges::find(asked_, entry.key()) == asked_.end()) {
        throw InvalidInput("{} has an unknown key {}; its keys are {}", node_.place,
                           in_quotes(entry.key()), fmt::join(asked_, ", "));
      }
    }
  }

  static constexpr const char* top = "the model";

 private:
  Node node_;
  std::vector<std::string> asked_;
};

/// Throws InvalidInput if the text is not JSON, is past a limit or repeats a key.
Json parse_json(std::string_view text);

/// Reads the keys "format" and "version", and throws InvalidInput unless they are these.
void check_format(Fields& fields, std::string_view format_name, int format_version);

/// The text as a JSON string. Throws InvalidInput unless it is UTF-8.
std::string quote(std::string_view text);

/// What `parse` makes of a file's text; an error starts with `source`.
template <class Parse>
auto parse_file(std::string_view text, std::string_view source, Parse parse) {
  try {
    return parse(text);
  } catch (const InvalidInput& error) {
    throw InvalidInput("{}: {}", source, error.what());
  }
}

}  // namespace trellis::detail::json_file
