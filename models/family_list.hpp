#pragma once

#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/at_key.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/members.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>
#include <boost/hana/unpack.hpp>
#include <optional>
#include <string_view>
#include <trellis/models/emission.hpp>
#include <trellis/models/families.hpp>
#include <trellis/models/family_choice.hpp>
#include <type_traits>

BOOST_HANA_ADAPT_STRUCT(trellis::CategoricalParameters, probabilities, symbols, unknown);
BOOST_HANA_ADAPT_STRUCT(trellis::GaussianParameters, mean, sd);
BOOST_HANA_ADAPT_STRUCT(trellis::MultivariateGaussianParameters, mean, covariance, structure);
BOOST_HANA_ADAPT_STRUCT(trellis::PoissonParameters, rate);
BOOST_HANA_ADAPT_STRUCT(trellis::LogisticParameters, location, scale);
BOOST_HANA_ADAPT_STRUCT(trellis::GaussianMixtureParameters, weights, components);
BOOST_HANA_ADAPT_STRUCT(trellis::ExponentialParameters, rate);
BOOST_HANA_ADAPT_STRUCT(trellis::GammaParameters, shape, scale);
BOOST_HANA_ADAPT_STRUCT(trellis::LogNormalParameters, mean_log, sd_log);
BOOST_HANA_ADAPT_STRUCT(trellis::BetaParameters, alpha, beta);
BOOST_HANA_ADAPT_STRUCT(trellis::BinomialParameters, trials, probability);
BOOST_HANA_ADAPT_STRUCT(trellis::NegativeBinomialParameters, mean, size);
BOOST_HANA_ADAPT_STRUCT(trellis::StudentTParameters, location, scale, degrees_of_freedom);
BOOST_HANA_ADAPT_STRUCT(trellis::VonMisesParameters, mean, concentration);
BOOST_HANA_ADAPT_STRUCT(trellis::GaussianRegressionParameters, intercept, slopes, sd);
BOOST_HANA_ADAPT_STRUCT(trellis::IndependentParameters, columns);

namespace trellis {

/// The one list of built-in families, which model files, fitting and bindings all read.
inline constexpr auto built_in_families =
    boost::hana::tuple_t<Categorical, Gaussian, MultivariateGaussian, Poisson, Logistic,
                         GaussianMixture, Exponential, Gamma, LogNormal, Beta, Binomial,
                         NegativeBinomial, StudentT, VonMises, GaussianRegression, Independent>;

/// Calls visit(std::type_identity<F>{}) for each built-in family F.
template <class Visit>
void for_each_family(Visit visit) {
  boost::hana::for_each(built_in_families, [&](auto type) {
    visit(std::type_identity<typename decltype(type)::type>{});
  });
}

/// Calls visit(key, value) for each parameter of an emission. Returns false if it is not built in.
template <class Visit>
bool for_each_parameter(const Emission& emission, Visit visit) {
  namespace hana = boost::hana;
  bool built_in = false;
  for_each_family([&]<class F>(std::type_identity<F>) {
    if (const F* family = emission.as<F>()) {
      built_in = true;
      hana::for_each(hana::accessors<typename F::Parameters>(), [&](auto member) {
        visit(hana::first(member).c_str(), hana::second(member)(family->parameters()));
      });
    }
  });
  return built_in;
}

/// Builds a family from get(key, std::type_identity<Value>{}), called for each parameter in order.
template <Family F, class Get>
F make_family(Get get) {
  namespace hana = boost::hana;
  using Parameters = typename F::Parameters;
  return hana::unpack(hana::accessors<Parameters>(), [&](auto... member) {
    const auto value = [&](auto each) {
      using Value = decltype(hana::second(each)(std::declval<const Parameters&>()));
      return get(hana::first(each).c_str(), std::type_identity<std::remove_cvref_t<Value>>{});
    };
    return F{value(member)...};
  });
}

/// The same for the family of that name. Throws InvalidInput if there is none.
template <class Get>
Emission make_emission(std::string_view name, Get get) {
  std::optional<Emission> emission;
  for_each_family([&]<class F>(std::type_identity<F>) {
    if (F::name == name) emission = make_family<F>(get);
  });
  if (!emission) detail::refuse_family(name);
  return *emission;
}

}  // namespace trellis
