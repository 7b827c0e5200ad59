#include <fmt/compile.h>

#include <iterator>
#include <trellis/models/crf/model_file.hpp>
#include <trellis/models/data/text.hpp>
#include <trellis/models/json_file.hpp>
#include <trellis/models/replace_file.hpp>

namespace trellis {
namespace detail::json_file {

/// The weight of a start or a move. JSON has no number for a forbidden one.
struct MoveWeight {
  double value;

  operator double() const { return value; }
};

MoveWeight read(const Node& node, Tag<MoveWeight>) {
  if (node.json == "-inf") return {-infinity<double>};
  node.expect(node.json.is_number(), R"(a number or "-inf")");
  return {node.json.get<double>()};
}

/// There are many of these, so their entries do not get a Node each.
FeatureWeights read(const Node& node, Tag<FeatureWeights>) {
  const Json& json = node.json;
  const auto is_list_of = [](const Json& list, auto test) {
    return list.is_array() && std::all_of(list.begin(), list.end(), test);
  };
  const auto is_label = [](const Json& entry) {
    return entry.is_number_unsigned() && entry.get<std::size_t>() < max_states;
  };
  if (!json.is_array() || json.size() != 3 || !json[0].is_string() ||
      !is_list_of(json[1], is_label) || !is_list_of(json[2], std::mem_fn(&Json::is_number))) {
    throw InvalidInput(R"({} must be a name, labels from 0 and weights, as in ["a", [2], [0.5]])",
                       node.place);
  }
  return {json[0].get<std::string>(), json[1].get<std::vector<State>>(),
          json[2].get<std::vector<double>>()};
}

}  // namespace detail::json_file

namespace {

using namespace detail::json_file;

constexpr std::string_view crf_format = "trellis-crf";
constexpr int crf_version = 1;

/// Appends a list whose entries `write_entry` appends, on one line or on one line each.
template <class Entries, class Write>
void write_list(std::string& text, const Entries& entries, bool on_lines, Write write_entry) {
  text += '[';
  std::string_view before = on_lines ? "\n    " : "";
  for (const auto& entry : entries) {
    text += std::exchange(before, on_lines ? ",\n    " : ", ");
    write_entry(entry);
  }
  text += on_lines ? "\n  ]" : "]";
}

template <class Number>
void write_numbers(std::string& text, std::span<const Number> numbers) {
  write_list(text, numbers, false, [&](Number number) {
    if (static_cast<double>(number) == -infinity<double>) {
      text += R"("-inf")";
    } else {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}"), number);
    }
  });
}

}  // namespace

Crf parse_crf(std::string_view text) {
  if (text.starts_with("lCRF")) throw InvalidInput("this is CRFsuite's model; train one anew");
  const Json json = parse_json(text);
  Fields fields({json, Fields::top});
  check_format(fields, crf_format, crf_version);
  auto labels = fields.get<std::vector<std::string>>("labels");
  const auto initial = fields.get<std::vector<MoveWeight>>("initial");
  const auto rows = fields.get<std::vector<std::vector<MoveWeight>>>("transition");
  const auto features = fields.get<std::vector<FeatureWeights>>("features");
  fields.refuse_others();

  for (std::size_t from = 0; from < rows.size(); ++from) {
    if (rows[from].size() == labels.size()) continue;
    throw InvalidInput("transition[{}] has {} entries, but there are {} labels", from,
                       rows[from].size(), labels.size());
  }
  Table<double> transition(rows.size(), labels.size());
  for (std::size_t from = 0; from < rows.size(); ++from) {
    std::ranges::copy(rows[from], transition.row(from).begin());
  }
  return {std::move(labels), std::move(transition), features, {initial.begin(), initial.end()}};
}

std::string format_crf(const Crf& model) {
  std::string text = fmt::format(
      "{{\n  \"format\": \"{}\",\n  \"version\": {},\n  \"labels\": ", crf_format, crf_version);
  write_list(text, model.labels(), false, [&](const std::string& label) { text += quote(label); });
  text += ",\n  \"initial\": ";
  write_numbers<double>(text, model.initial());
  text += ",\n  \"transition\": ";
  std::vector<std::span<const double>> rows;
  while (rows.size() < model.labels().size()) rows.push_back(model.transition().row(rows.size()));
  write_list(text, rows, true, [&](std::span<const double> row) { write_numbers(text, row); });
  text += ",\n  \"features\": ";
  write_list(text, model.weights(), true, [&](const FeatureWeights& feature) {
    text += '[' + quote(feature.name) + ", ";
    write_numbers<State>(text, feature.labels);
    text += ", ";
    write_numbers<double>(text, feature.weights);
    text += ']';
  });
  text += "\n}\n";
  return text;
}

Crf load_crf(const std::filesystem::path& path) {
  return parse_file(detail::read_text(path), detail::source_name(path), parse_crf);
}

void save_crf(const Crf& model, const std::filesystem::path& path) {
  replace_file(path, format_crf(model));
}

}  // namespace trellis
