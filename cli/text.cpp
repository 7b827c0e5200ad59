#include "text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <trellis/models/data/cell_text.hpp>

namespace trellis::cli {
namespace {

template <std::invocable<char> Replace>
std::string replaced(std::string_view text, Replace replace) {
  std::string result;
  for (const char c : text) result += replace(c);
  return result;
}

bool is_in(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

bool is_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

bool is_plain(std::string_view text) {
  const auto is_harmless = [](char c) {
    return is_alphanumeric(c) || c == '_' || c == '-' || c == '.' || c == ':' || c == ' ' ||
           c == '/';
  };
  return !text.empty() && is_alphanumeric(text.front()) && is_alphanumeric(text.back()) &&
         std::ranges::all_of(text, is_harmless);
}

std::string printable(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = [&](std::size_t index) { return static_cast<unsigned char>(text[index]); };
    const bool starts_c1_control = byte(at) == 0xC2 && at + 1 < text.size() && byte(at + 1) < 0xA0;
    if (starts_c1_control) ++at;
    if (starts_c1_control || byte(at) < 0x20 || byte(at) == 0x7F) {
      result += fmt::format("\\x{:02x}", byte(at));
    } else {
      result += text[at];
    }
  }
  return result;
}

std::string csv_text(std::string_view text) {
  const std::string_view core = detail::trimmed(text);
  const bool is_formula = core.size() > 1 && is_in(core[0], "=+-@") && !detail::parse_number(core);
  std::string cell = printable(text);
  if (is_formula) cell.insert(0, 1, '\'');
  if (core.size() == text.size() && cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + replaced(cell, [](char c) { return std::string(c == '"' ? 2 : 1, c); }) + '"';
}

std::string json_text(std::string_view text) {
  const auto escape = [](char c) {
    if (static_cast<unsigned char>(c) < 0x20) return fmt::format("\\u{:04x}", static_cast<int>(c));
    return is_in(c, "\"\\") ? std::string{'\\', c} : std::string{c};
  };
  return '"' + replaced(text, escape) + '"';
}

std::string markdown_text(std::string_view text) {
  return replaced(printable(text), [](char c) {
    return is_in(c, "\\`*_[]<>|&~$") ? std::string{'\\', c} : std::string{c};
  });
}

std::string latex_text(std::string_view text) {
  return replaced(printable(text), [](char c) -> std::string {
    switch (c) {
      case '\\':
        return "\\textbackslash{}";
      case '~':
        return "\\textasciitilde{}";
      case '^':
        return "\\textasciicircum{}";
      case '<':
        return "\\textless{}";
      case '>':
        return "\\textgreater{}";
      case '|':
        return "\\textbar{}";
      case '[':
      case '*':
        return {'{', c, '}'};  // after \\, either would be read as its argument
      default:
        return is_in(c, "&%$#_{}") ? std::string{'\\', c} : std::string{c};
    }
  });
}

std::string xml_text(std::string_view text) {
  std::string escaped = replaced(printable(text), [](char c) {
    return is_in(c, "&<>") ? fmt::format("&#{};", static_cast<int>(c)) : std::string{c};
  });
  for (const std::string_view illegal : {"\uFFFE", "\uFFFF"}) {
    for (std::size_t at = 0; (at = escaped.find(illegal, at)) != std::string::npos;) {
      escaped.replace(at, illegal.size(), "\uFFFD");
    }
  }
  return escaped;
}

std::string shortened(std::string_view text, std::size_t most) {
  std::size_t kept = 0;
  for (std::size_t at = 0, characters = 0; at < text.size(); ++at) {
    if (!starts_character(text[at])) continue;
    if (++characters == most) kept = at;
    if (characters > most) return std::string(text.substr(0, kept)) + "…";
  }
  return std::string(text);
}

std::string decimal(double value) {
  if (std::isnan(value)) return "NA";
  const double size = std::abs(value);
  if (size != 0 && (size < 1e-3 || size >= 1e12)) return fmt::format("{:.3e}", value);
  return fmt::format("{:.4f}", value + 0.0);
}

std::string from_log(double logarithm) {
  if (logarithm > -700 || std::isinf(logarithm)) return decimal(std::exp(logarithm));
  const double power = logarithm / std::numbers::ln10;
  const double exponent = std::floor(power - std::log10(0.99995));  // 9.9996 prints as 1.000.
  return fmt::format("{:.3f}e{:.0f}", std::pow(10, power - exponent), exponent);
}

std::string significant(double value) {
  if (std::isnan(value)) return "NA";
  const double size = std::abs(value);
  return size >= 1e5 && size < 1e15 ? fmt::format("{:.1f}", value) : fmt::format("{:.6g}", value);
}

std::string percent(double share) {
  return std::isnan(share) ? "NA" : fmt::format("{:.1f}%", 100 * share);
}

std::string listed(const std::vector<std::string>& items) {
  return detail::short_list(items.size(), [&](std::size_t index) { return items[index]; });
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace trellis::cli
