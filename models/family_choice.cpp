#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <trellis/models/family_choice.hpp>
#include <trellis/models/family_list.hpp>

namespace trellis {

std::vector<std::string_view> family_names() {
  std::vector<std::string_view> names;
  for_each_family([&]<class F>(std::type_identity<F>) { names.push_back(F::name); });
  return names;
}

std::vector<std::string> fitted_keys(const Emission& emission) {
  std::vector<std::string> keys;
  const auto add = [&](const std::string& key) {
    if (std::ranges::find(keys, key) == keys.end()) keys.push_back(key);
  };
  for_each_parameter(emission, [&]<class Value>(const char* key, const Value& value) {
    if constexpr (std::same_as<Value, Emission>) {
      std::ranges::for_each(fitted_keys(value), add);
    } else if constexpr (std::same_as<Value, std::vector<Emission>>) {
      for (const Emission& part : value) std::ranges::for_each(fitted_keys(part), add);
    } else if constexpr (std::same_as<Value, std::vector<double>> ||
                         std::same_as<Value, Table<double>> ||
                         std::same_as<Value, std::vector<Table<double>>>) {
      add(key);
    }
  });
  return keys;
}

namespace detail {

Emission placeholder(const FamilyChoice& choice, std::size_t states, const Series& series) {
  check_state_count(states);
  const bool joint = series.columns() > 1 || choice.covariance == Covariance::tied;
  const std::string_view name =
      choice.name == Gaussian::name && joint ? MultivariateGaussian::name : choice.name;
  std::optional<Emission> emission;
  for_each_family([&]<class F>(std::type_identity<F>) {
    if (F::name != name) return;
    if constexpr (requires { &F::placeholder; }) {
      emission = F::placeholder(states, series, choice);
    } else {
      emission = make_family<F>([&](auto...) { return std::vector<double>(states, 1); });
    }
  });
  if (!emission) refuse_family(name);
  if (emission->columns() != series.columns()) {
    throw InvalidInput("the data has {} columns, but the {} family reads one; \"{}\" joins several",
                       series.columns(), name, Independent::name);
  }
  return *emission;
}

void refuse_family(std::string_view name) {
  throw InvalidInput("there is no family {}; the families are {}", in_quotes(name),
                     fmt::join(family_names(), ", "));
}

}  // namespace detail
}  // namespace trellis
