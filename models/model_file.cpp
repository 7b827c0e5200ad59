#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <system_error>
#include <trellis/models/family_choice.hpp>
#include <trellis/models/family_list.hpp>
#include <trellis/models/model_file.hpp>
#include <trellis/models/replace_file.hpp>

namespace trellis {
namespace {

using Json = nlohmann::json;
using detail::in_quotes;

constexpr std::string_view format_name = "trellis-hmm";
constexpr int format_version = 1;
constexpr int max_depth = 32;
constexpr std::array<std::string_view, 3> structure_names{"full", "diagonal", "tied"};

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

double read(const Node& node, Tag<double>) {
  node.expect(node.json.is_number(), "a number");
  return node.json.get<double>();
}

std::string read(const Node& node, Tag<std::string>) {
  node.expect(node.json.is_string(), "text in quotes");
  return node.json.get<std::string>();
}

std::size_t read(const Node& node, Tag<std::size_t>) {
  node.expect(detail::is_whole_up_to(read(node, Tag<double>{}), 0x1p53), "a whole number");
  return static_cast<std::size_t>(node.json.get<double>());
}

DurationFamily read(const Node& node, Tag<DurationFamily>) {
  const auto* const name = std::ranges::find(duration_family_names, read(node, Tag<std::string>{}));
  node.expect(name != duration_family_names.end(), R"("table", "poisson" or "negative_binomial")");
  return static_cast<DurationFamily>(name - duration_family_names.begin());
}

Covariance read(const Node& node, Tag<Covariance>) {
  const auto* const name = std::ranges::find(structure_names, read(node, Tag<std::string>{}));
  node.expect(name != structure_names.end(), R"("full", "diagonal" or "tied")");
  return static_cast<Covariance>(name - structure_names.begin());
}

Table<double> read(const Node& node, Tag<Table<double>>);
Emission read(const Node& node, Tag<Emission>);
TransitionCovariates read(const Node& node, Tag<TransitionCovariates>);
Durations read(const Node& node, Tag<Durations>);

template <class T>
std::optional<T> read(const Node& node, Tag<std::optional<T>>) {
  return read(node, Tag<T>{});
}

template <class T>
std::vector<T> read(const Node& node, Tag<std::vector<T>>) {
  node.expect(node.json.is_array(), "a list");
  std::vector<T> values;
  for (const Json& entry : node.json) {
    values.push_back(read({entry, fmt::format("{}[{}]", node.place, values.size())}, Tag<T>{}));
  }
  return values;
}

/// Whether a key of this type may be left out, and then takes its default.
template <class T>
constexpr bool is_optional = requires(T value) { value.has_value(); } ||
                             std::same_as<T, Covariance> || std::same_as<T, TransitionCovariates>;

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
      return read({*entry, node_.place == top ? key : node_.place + "." + key}, type);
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

Emission read(const Node& node, Tag<Emission>) {
  Fields fields(node);
  const auto name = fields.get<std::string>("family");
  std::optional<Emission> emission;
  for_each_family([&]<class F>(Tag<F>) {
    if (F::name != name) return;
    emission = make_family<F>([&](const char* key, auto type) { return fields.get(key, type); });
  });
  if (!emission) detail::refuse_family(name);
  fields.refuse_others();
  return *emission;
}

TransitionCovariates read(const Node& node, Tag<TransitionCovariates>) {
  Fields fields(node);
  TransitionCovariates covariates{fields.get<std::vector<double>>("centre"),
                                  fields.get<std::vector<Table<double>>>("slopes")};
  fields.refuse_others();
  return covariates;
}

Durations read(const Node& node, Tag<Durations>) {
  Fields fields(node);
  Durations durations{fields.get<DurationFamily>("family"),
                      fields.get<std::optional<std::size_t>>("minimum").value_or(1),
                      fields.get<std::size_t>("maximum")};
  for_each_duration_parameter(
      durations, [&]<class T>(const char* key, T& value) { value = fields.get<T>(key); });
  fields.refuse_others();
  return durations;
}

Json parse_json(std::string_view text) {
  std::vector<std::set<std::string>> open_objects;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& value) {
    if (depth > max_depth) throw InvalidInput("the JSON is nested more than {} deep", max_depth);
    if (event == Json::parse_event_t::object_start) open_objects.emplace_back();
    if (event == Json::parse_event_t::object_end) open_objects.pop_back();
    if (event == Json::parse_event_t::key) {
      const auto key = value.get<std::string>();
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

/// Text is written with one row of numbers to a line. `indent` is that of the line it starts on.
std::string write(double number, const std::string& /*indent*/) { return Json(number).dump(); }

std::string write(std::string_view text, const std::string& /*indent*/) {
  try {
    return Json(text).dump();
  } catch (const Json::exception&) {
    throw InvalidInput("the name {} is not UTF-8, as a model file needs", in_quotes(text));
  }
}

std::string write(Covariance structure, const std::string& indent) {
  return write(structure_names.at(static_cast<std::size_t>(structure)), indent);
}

std::string write(const Table<double>& table, const std::string& indent);
std::string write(const Emission& emission, const std::string& indent);
std::string write(const Durations& durations, const std::string& indent);

std::string block(char open, const std::vector<std::string>& lines, char close,
                  const std::string& indent) {
  return fmt::format("{0}\n{1}  {2}\n{1}{3}", open, indent, fmt::join(lines, ",\n  " + indent),
                     close);
}

template <class T>
std::string write(const std::vector<T>& values, const std::string& indent) {
  std::vector<std::string> entries;
  entries.reserve(values.size());
  for (const T& value : values) entries.push_back(write(value, indent + "  "));
  if (std::same_as<T, double> || std::same_as<T, std::string>) {
    return fmt::format("[{}]", fmt::join(entries, ", "));
  }
  return block('[', entries, ']', indent);
}

std::string write(const Table<double>& table, const std::string& indent) {
  std::vector<std::vector<double>> rows(table.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    rows[row].assign(table.row(row).begin(), table.row(row).end());
  }
  return write(rows, indent);
}

template <class T>
std::string field(std::string_view key, const T& value, const std::string& indent) {
  return fmt::format("\"{}\": {}", key, write(value, indent + "  "));
}

std::string write(const Emission& emission, const std::string& indent) {
  std::vector<std::string> lines{field("family", emission.name(), indent)};
  const bool built_in = for_each_parameter(emission, [&]<class T>(const char* key, const T& value) {
    if constexpr (std::same_as<T, std::optional<std::string>>) {
      if (value) lines.push_back(field(key, *value, indent));
    } else if constexpr (is_optional<T>) {
      if (value != T{}) lines.push_back(field(key, value, indent));
    } else {
      lines.push_back(field(key, value, indent));
    }
  });
  if (!built_in) throw InvalidInput("a model file can hold only the built-in families");
  return block('{', lines, '}', indent);
}

std::string write(const Durations& durations, const std::string& indent) {
  std::vector<std::string> lines{field("family", duration_family_name(durations.family), indent),
                                 fmt::format("\"minimum\": {}", durations.minimum),
                                 fmt::format("\"maximum\": {}", durations.maximum)};
  for_each_duration_parameter(durations, [&](const char* key, const auto& value) {
    lines.push_back(field(key, value, indent));
  });
  return block('{', lines, '}', indent);
}

}  // namespace

Hmm parse_model(std::string_view text) {
  const Json json = parse_json(text);
  Fields fields({json, Fields::top});
  if (const auto format = fields.get<std::string>("format"); format != format_name) {
    throw InvalidInput("format is {}; it must be \"{}\"", in_quotes(format), format_name);
  }
  if (const auto version = fields.get<double>("version"); version != format_version) {
    throw InvalidInput("version is {}, but this Trellis reads version {}{}", version,
                       format_version,
                       version > format_version ? "; the file needs a newer one" : "");
  }
  auto states = fields.get<std::vector<std::string>>("states");
  detail::check_state_count(states.size());
  auto initial = fields.get<std::vector<double>>("initial");
  auto transition = fields.get<Table<double>>("transition");
  auto covariates = fields.get<TransitionCovariates>("transition_covariates");
  auto durations = fields.get<std::optional<Durations>>("durations");
  auto emission = fields.get<Emission>("emission");
  fields.refuse_others();
  const Hmm model(std::move(initial), std::move(transition), std::move(emission), std::move(states),
                  std::move(covariates));
  return durations ? model.with_durations(std::move(*durations)) : model;
}

std::string format_model(const Hmm& model) {
  std::vector<std::string> lines{
      field("format", format_name, ""), fmt::format("\"version\": {}", format_version),
      field("states", model.state_names(), ""), field("initial", model.initial(), ""),
      field("transition", model.transition(), "")};
  if (model.has_covariates()) {
    const auto& [centre, slopes] = model.covariates();
    lines.push_back(
        "\"transition_covariates\": " +
        block('{', {field("centre", centre, "  "), field("slopes", slopes, "  ")}, '}', "  "));
  }
  if (model.has_durations()) lines.push_back(field("durations", model.durations(), ""));
  lines.push_back(field("emission", model.emission(), ""));
  return block('{', lines, '}', "") + "\n";
}

Hmm load_model(const std::filesystem::path& path) {
  try {
    if (std::filesystem::is_directory(path)) throw InvalidInput("it is a folder, not a model file");
    const std::ifstream file(path, std::ios::binary);
    if (!file) throw InvalidInput("{}", std::generic_category().message(errno));
    std::ostringstream text;
    text << file.rdbuf();
    return parse_model(text.view());
  } catch (const InvalidInput& error) {
    throw InvalidInput("{}: {}", path.string(), error.what());
  }
}

void save_model(const Hmm& model, const std::filesystem::path& path) {
  replace_file(path, format_model(model));
}

}  // namespace trellis
