#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace CLI {
class App;
}

namespace trellis::cli {

/// A command line that makes no sense. The program exits with 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws UsageError unless the condition holds.
void require(bool condition, const std::string& message);

/// An option as the help shows it: {"--n-best", "N", "How many paths to list"}. A name without
/// dashes is a positional argument, and is required.
struct Option {
  std::string name;
  std::string value;
  std::string help;
};

template <class T>
struct Limits {
  T least = std::numeric_limits<T>::lowest();
  T most = std::numeric_limits<T>::max();
};

/// The items of a list, without the spaces around them.
std::vector<std::string> split(std::string_view list, char separator = ',');

/// These throw UsageError.
std::uint64_t parse_whole(std::string_view text, Limits<std::uint64_t> limits = {});
double parse_real(std::string_view text, Limits<double> limits = {});
std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& names);

/// Where a command declares its options. Each is bound to a variable that outlives the parsing, and
/// whose value at this point is the default.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  /// The heading in the help for the options that follow.
  void group(std::string heading) { group_ = std::move(heading); }

  /// `take` may throw UsageError.
  void option(const Option& option, std::function<void(const std::string&)> take);
  void flag(const std::string& name, const std::string& help, std::function<void()> take);

  void flag(const std::string& name, const std::string& help, bool& target);
  void text(const Option& option, std::string& target);
  /// An option that may be repeated.
  void texts(const Option& option, std::vector<std::string>& target);
  void real(const Option& option, double& target, Limits<double> limits = {});
  void real(const Option& option, std::optional<double>& target, Limits<double> limits = {});

  template <std::unsigned_integral T>
  void whole(const Option& described, T& target, Limits<std::uint64_t> limits = {}) {
    option(with_default(described, std::to_string(target)),
           [&target, limits](const std::string& text) { target = parse_whole(text, limits); });
  }
  void whole(const Option& option, std::optional<std::size_t>& target,
             Limits<std::uint64_t> limits = {});

  /// One of some names, each of which stands for a value.
  template <std::equality_comparable T>
  void choice(Option described, T& target,
              const std::vector<std::pair<std::string_view, T>>& choices) {
    std::vector<std::string_view> names;
    std::string usual;
    for (const auto& [name, value] : choices) {
      described.help += std::string(names.empty() ? ": " : ", ") += name;
      names.push_back(name);
      if (value == target) usual = name;
    }
    option(with_default(described, usual), [&target, names, choices](const std::string& text) {
      target = choices[parse_choice(text, names)].second;
    });
  }

  /// Rules between options that are already declared.
  void required(const std::string& name, bool is_required = true);
  void exclusive(const std::string& name, const std::vector<std::string>& others);
  void needs(const std::vector<std::string>& names, const std::string& needed);

 private:
  static Option with_default(Option option, const std::string& value);

  CLI::App& app_;
  std::string group_ = "Options";
};

/// One of the program's commands.
class Command {
 public:
  struct Description {
    std::string name;
    std::string summary;
    std::string epilogue;  ///< Examples, and whatever else the help ends with.
  };

  virtual ~Command() = default;
  virtual Description describe() const = 0;
  virtual void declare(Arguments& arguments) = 0;
  virtual void run() = 0;
};

/// The command that the line names, with its options set; null if it only asked for the help or
/// the version, which has then been printed. Throws UsageError.
Command* parse_command_line(int argc, char** argv,
                            const std::vector<std::unique_ptr<Command>>& commands);

}  // namespace trellis::cli
