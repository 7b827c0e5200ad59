#include "arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <trellis/isa.hpp>
#include <trellis/models/data/cell_text.hpp>

#include "output.hpp"

namespace trellis::cli {
namespace {

constexpr std::size_t help_indent = 30;
constexpr std::size_t help_width = 100;

std::string wrapped(const std::string& help) {
  std::string text = help;
  const std::size_t width = help_width - help_indent;
  for (std::size_t start = 0; text.size() - start > width;) {
    const std::size_t space = text.rfind(' ', start + width);
    if (space == std::string::npos || space < start) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text;
}

class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(help_indent);
    label("SUBCOMMAND", "COMMAND");
    label("Positionals", "Arguments");
#if CLI11_VERSION_MAJOR * 100 + CLI11_VERSION_MINOR >= 206  // These would wrap the text again.
    right_column_width(help_width);
    enable_footer_formatting(false);
#endif
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }
  std::string make_option_desc(const CLI::Option* option) const override {
    return wrapped(option->get_description() +
                   (option->get_required() && !option->get_positional() ? " (required)" : ""));
  }
};

template <class T>
std::string range_of(Limits<T> limits) {
  if (limits.most != Limits<T>{}.most)
    return fmt::format(" from {} to {}", limits.least, limits.most);
  return limits.least == Limits<T>{}.least ? "" : fmt::format(" of at least {}", limits.least);
}

}  // namespace

void require(bool condition, const std::string& message) {
  if (!condition) throw UsageError(message);
}

std::vector<std::string> split(std::string_view list, char separator) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(separator, start), list.size());
    items.emplace_back(detail::trimmed(list.substr(start, end - start)));
    start = end + 1;
  }
  return items;
}

std::uint64_t parse_whole(std::string_view text, Limits<std::uint64_t> limits) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  bool is_whole = error == std::errc{} && end == text.data() + text.size();
  if (const auto real = detail::parse_number(text); !is_whole && real) {
    is_whole = *real >= 0 && *real < 0x1p53 && *real == std::floor(*real);
    if (is_whole) value = static_cast<std::uint64_t>(*real);
  }
  require(is_whole && value >= limits.least && value <= limits.most,
          fmt::format("{} is not a whole number{}", detail::excerpt(text), range_of(limits)));
  return value;
}

double parse_real(std::string_view text, Limits<double> limits) {
  const auto value = detail::parse_number(text);
  require(value && *value >= limits.least && *value <= limits.most,
          fmt::format("{} is not a number{}", detail::excerpt(text), range_of(limits)));
  return *value;
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, text);
  require(found != names.end(),
          fmt::format("{} is not one of {}", detail::excerpt(text), fmt::join(names, ", ")));
  return found - names.begin();
}

void Arguments::option(const Option& option, std::function<void(const std::string&)> take) {
  const auto take_all = [name = option.name, take = std::move(take)](const CLI::results_t& texts) {
    try {
      for (const std::string& text : texts) take(text);
    } catch (const UsageError& error) {
      throw CLI::ValidationError(name, error.what());
    }
    return true;
  };
  CLI::Option* added = app_.add_option(option.name, take_all, option.help);
  added->type_name(option.value)->group(group_)->required(added->get_positional());
}

void Arguments::flag(const std::string& name, const std::string& help, std::function<void()> take) {
  app_.add_flag_callback(name, std::move(take), help)->group(group_);
}

void Arguments::flag(const std::string& name, const std::string& help, bool& target) {
  flag(name, help, [&target] { target = true; });
}

void Arguments::text(const Option& described, std::string& target) {
  option(with_default(described, target), [&target](const std::string& text) { target = text; });
}

void Arguments::texts(const Option& described, std::vector<std::string>& target) {
  option({described.name, described.value, described.help + " (may be repeated)"},
         [&target](const std::string& text) { target.push_back(text); });
  app_.get_option(described.name)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void Arguments::real(const Option& described, double& target, Limits<double> limits) {
  option(with_default(described, fmt::format("{}", target)),
         [&target, limits](const std::string& text) { target = parse_real(text, limits); });
}

void Arguments::real(const Option& described, std::optional<double>& target,
                     Limits<double> limits) {
  option(described,
         [&target, limits](const std::string& text) { target = parse_real(text, limits); });
}

void Arguments::whole(const Option& described, std::optional<std::size_t>& target,
                      Limits<std::uint64_t> limits) {
  option(described,
         [&target, limits](const std::string& text) { target = parse_whole(text, limits); });
}

void Arguments::required(const std::string& name, bool is_required) {
  app_.get_option(name)->required(is_required);
}

void Arguments::exclusive(const std::string& name, const std::vector<std::string>& others) {
  for (const std::string& other : others) app_.get_option(name)->excludes(app_.get_option(other));
}

void Arguments::needs(const std::vector<std::string>& names, const std::string& needed) {
  for (const std::string& name : names) app_.get_option(name)->needs(app_.get_option(needed));
}

Option Arguments::with_default(Option option, const std::string& value) {
  if (!value.empty()) option.help += fmt::format(" (default {})", value);
  return option;
}

Command* parse_command_line(int argc, char** argv,
                            const std::vector<std::unique_ptr<Command>>& commands) {
  CLI::App app("Exact inference and learning for hidden Markov models, in any semiring.",
               "trellis");
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version",
                       fmt::format("trellis {} ({})", TRELLIS_VERSION, isa_name(dispatched_isa())),
                       "Print the version, and the instruction set in use on this CPU");
  app.require_subcommand(0, 1);
  app.footer(R"(Examples:
  trellis fit data.csv --states 2 --family gaussian --out model.json
  trellis infer model.json data.csv
  trellis infer --help)");

  Command* chosen = nullptr;
  std::vector<std::string_view> names;
  for (const auto& command : commands) {
    const Command::Description description = command->describe();
    CLI::App* parser = app.add_subcommand(description.name, description.summary);
    parser->group("Commands")->footer(description.epilogue);
    parser->preparse_callback([&](std::size_t) { chosen = command.get(); });
    names.push_back(parser->get_name());
    Arguments arguments(*parser);
    command->declare(arguments);
  }

  const auto print = [](const std::string& text) {
    Output output;
    output.write(text);
    output.close();
    return nullptr;
  };
  std::string problem;
  try {
    app.parse(argc, argv);
    if (chosen != nullptr) return chosen;
  } catch (const CLI::CallForVersion& version) {
    return print(std::string(version.what()) + '\n');
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  if (chosen != nullptr) {
    throw UsageError(fmt::format("{}; see trellis {} --help", problem, chosen->describe().name));
  }
  throw UsageError(fmt::format(
      "{}; the commands are {}; see trellis --help",
      argc > 1 ? detail::excerpt(argv[1]) + " is not a command" : "no command was given",
      fmt::join(names, ", ")));
}

}  // namespace trellis::cli
