#include <set>
#include <trellis/models/data/text.hpp>
#include <trellis/models/json_file.hpp>
#include <trellis/models/limits.hpp>

namespace trellis::detail::json_file {

double read(const Node& node, Tag<double>) {
  node.expect(node.json.is_number(), "a number");
  return node.json.get<double>();
}

std::string read(const Node& node, Tag<std::string>) {
  node.expect(node.json.is_string(), "text in quotes");
  return node.json.get<std::string>();
}

std::size_t read(const Node& node, Tag<std::size_t>) {
  node.expect(is_whole_up_to(read(node, Tag<double>{}), 0x1p53), "a whole number");
  return static_cast<std::size_t>(node.json.get<double>());
}

Table<double> read(const Node& node, Tag<Table<double>>) {
  const auto rows = read(node, Tag<std::vector<std::vector<double>>>{});
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].size() != rows[0].size()) {
      throw InvalidInput("{0}[{1}] has {2} entries, but {0}[0] has {3}", node.place, row,
                         rows[row].size(), rows[0].size());
    }
  }
  Table<double> table(rows.size(), rows.empty() ? 0 : rows[0].size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::ranges::copy(rows[row], table.row(row).begin());
  }
  return table;
}

Json parse_json(std::string_view text) {
  constexpr int max_depth = 32;
  // The parser looks through a list again after each object in it.
  constexpr std::size_t max_objects = 10'000;
  // A value is held in the tree, in a list that may be half empty, and in the model. A list or a
  // string takes a block of its own too. The tree cannot even be freed once memory has run out.
  const auto count = [&](char mark) { return std::ranges::count(text, mark); };
  require_memory(bytes_of<Json>((3 * count(',')) + (4 * count('[')) + (2 * count('"'))),
                 "reading it");
  if (is_blank(text)) throw InvalidInput("it is empty");

  std::size_t objects = 0;
  std::string top_key;
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > max_depth) throw InvalidInput("the JSON is nested more than {} deep", max_depth);
    if (event == Json::parse_event_t::array_end && depth == 1 &&
        (top_key == "states" || top_key == "labels") && value.size() > max_states) {
      check_state_count(value.size());  // before their transitions are parsed
    }
    if (event == Json::parse_event_t::object_start) {
      if (++objects > max_objects) throw InvalidInput("it has more than {} objects", max_objects);
      open_objects.emplace_back();
    }
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      const auto key = value.get<std::string>();
      if (depth == 1) top_key = key;
      if (!open_objects.back().insert(key).second) {
        throw InvalidInput("the key {} appears twice in one object", in_quotes(key));
      }
    }
    return true;
  };
  try {
    return Json::parse(text, watch);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InvalidInput("it is not JSON in UTF-8: {}", message.substr(message.find("] ") + 2));
  }
}

void check_format(Fields& fields, std::string_view format_name, int format_version) {
  if (const auto format = fields.get<std::string>("format"); format != format_name) {
    throw InvalidInput("format is {}; it must be \"{}\"", in_quotes(format), format_name);
  }
  if (const auto version = fields.get<double>("version"); version != format_version) {
    throw InvalidInput("version is {}, but this Trellis reads version {}{}", version,
                       format_version,
                       version > format_version ? "; the file needs a newer one" : "");
  }
}

std::string quote(std::string_view text) {
  try {
    return Json(text).dump();
  } catch (const Json::exception&) {
    throw InvalidInput("the name {} is not UTF-8, as a model file needs", in_quotes(text));
  }
}

}  // namespace trellis::detail::json_file
