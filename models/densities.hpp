#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <span>
#include <trellis/chain.hpp>
#include <trellis/detail/shuffle.hpp>
#include <trellis/isa.hpp>
#include <trellis/lanes.hpp>
#include <trellis/models/family.hpp>
#include <trellis/models/series.hpp>
#include <type_traits>

namespace trellis {

/// Asks for the log-density of `series.row(steps[index])` in state `first_state + offset` to be
/// written to `block(index, offset)`, for each offset below `states`. A missing row gets 0.
struct DensityRequest {
  const Series& series;
  std::span<const std::size_t> steps;
  std::size_t first_state;
  std::size_t states;
  UnaryBlock<double> block;
};

namespace detail {

/// Applies a function of one double to every lane.
template <Number N, std::invocable<double> Function>
N lanewise(N x, Function function) {
  std::array<double, width_of<N>> lanes;
  store(lanes.data(), x);
  for (double& lane : lanes) lane = function(lane);
  return load<N>(lanes.data());
}

/// Writes the first `count` lanes to `block(index, offset)` and the steps after it.
template <Number N>
void store_steps(UnaryBlock<double> block, std::size_t index, std::size_t offset, std::size_t count,
                 N value) {
  if (block.step_stride == 1 && count == width_of<N>) {
    store(block.data + index + (offset * block.state_stride), value);
  } else {
    std::array<double, width_of<N>> lanes;
    store(lanes.data(), value);
    for (std::size_t lane = 0; lane < count; ++lane) block(index + lane, offset) = lanes[lane];
  }
}

/// Whether a square of steps has consecutive ones in each lane, as sequences side by side do.
template <std::size_t width>
[[gnu::always_inline]] inline bool runs_in_lanes(const std::size_t* steps) {
  std::size_t differs = 0;
  for (std::size_t i = width; i < width * width; ++i) differs |= steps[i] ^ (steps[i - width] + 1);
  return differs == 0;
}

/// Copies the first column at these steps, and repeats the last of them to fill a register.
template <Number N>
[[gnu::flatten]] void read_steps(const Series& series, std::span<const std::size_t> steps,
                                 double* values) {
  constexpr std::size_t width = width_of<N>;
  const double* const column = series.row(0).data();
  const std::size_t stride = series.stride();
  std::size_t i = 0;
  if constexpr (width > 2) {
    for (; stride == 1 && i + (width * width) <= steps.size() && runs_in_lanes<width>(&steps[i]);
         i += width * width) {
      std::array<const double*, width> runs;
#pragma GCC unroll 8
      for (std::size_t lane = 0; lane < width; ++lane) runs[lane] = column + steps[i + lane];
      read_columns<N>(runs, width, [&](std::size_t k, N x) { store(values + i + (k * width), x); });
    }
  }
  for (; i < steps.size(); ++i) values[i] = column[steps[i] * stride];
  store(values + steps.size(), N(column[steps.back() * stride]));
}

template <class F, class N>
concept RunsOn = requires(const F& family, N x) {
  { family.log_density(0, x) } -> std::same_as<N>;
};

/// Fills a request with steps in lanes. Every layout and every remainder goes through the same
/// arithmetic, so a value never depends on where in a block it was asked for.
template <UnivariateFamily F>
struct UnivariateDensities {
  using Result = void;
  const F& family;
  const DensityRequest& request;

  template <Isa isa>
  void run() const {
    using Wide = NumberOn<double, isa>;
    using N = std::conditional_t<RunsOn<F, Wide>, Wide, double>;
    constexpr std::size_t width = width_of<N>;
    constexpr std::size_t chunk = 256;

    std::array<double, chunk + width_of<Wide>> values;
    for (std::size_t done = 0; done < request.steps.size(); done += chunk) {
      const std::size_t count = std::min(chunk, request.steps.size() - done);
      read_steps<Wide>(request.series, request.steps.subspan(done, count), values.data());
      std::size_t filled = 0;
      if constexpr (width > 1 && !requires(N x) { family.prepare(x); }) {
        while (request.block.step_stride == 1 && filled + (4 * width) <= count &&
               fill_observed<N>(&values[filled], done + filled)) {
          filled += 4 * width;
        }
      }
      for (std::size_t i = filled; i < count; i += width) {
        fill_register<isa, N>(&values[i], done + i, std::min(width, count - i));
      }
    }
  }

 private:
  /// The usual case: four whole registers, which share each state's parameters. Returns false if
  /// a value is missing.
  template <Number N>
  [[gnu::flatten]] bool fill_observed(const double* values, std::size_t index) const {
    constexpr std::size_t width = width_of<N>;
    const std::array x{load<N>(values), load<N>(values + width), load<N>(values + (2 * width)),
                       load<N>(values + (3 * width))};
    if (!all((x[0] + x[1]) + (x[2] + x[3]) < infinity<double>)) return false;
    const std::size_t stride = request.block.state_stride;
    const std::size_t end = request.first_state + request.states;
    double* out = &request.block(index, 0);
    for (std::size_t state = request.first_state; state < end; ++state, out += stride) {
      const std::array<N, 4> found{family.log_density(state, x[0]), family.log_density(state, x[1]),
                                   family.log_density(state, x[2]),
                                   family.log_density(state, x[3])};
#pragma GCC unroll 4
      for (std::size_t i = 0; i < found.size(); ++i) store(out + (i * width), found[i]);
    }
    return true;
  }

  template <Isa isa, Number N>
  [[gnu::flatten]] void fill_register(const double* values, std::size_t index,
                                      std::size_t count) const {
    const UnaryBlock<double> block = request.block;
    const std::size_t first_state = request.first_state;
    const std::size_t states = request.states;

    N x = load<N>(values);
    const auto observed = x == x;  // NOLINT(misc-redundant-expression): false for NaN
    if (!all(observed)) {
      const double* legal = std::find_if_not(values, values + count, is_missing);
      if (legal == values + count) {
        for (std::size_t k = 0; k < states; ++k) store_steps(block, index, k, count, N(0));
        return;
      }
      x = select(observed, x, N(*legal));
    }
    const auto prepared = [&] {
      if constexpr (requires { family.prepare(x); }) {
        return family.prepare(x);
      } else {
        return x;
      }
    }();
    const auto density = [&](std::size_t k) -> N {
      return select(observed, N(family.log_density(first_state + k, prepared)), N(0));
    };
    constexpr std::size_t width = width_of<N>;
    std::size_t k = 0;
    for (; width > 1 && block.state_stride == 1 && count == width && k + width <= states;
         k += width) {
      Square<N> square;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < width; ++i) square[i] = density(k + i);
      transpose<N>(square);
#pragma GCC unroll 8
      for (std::size_t i = 0; i < width; ++i) store(&block(index + i, k), square[i]);
    }
    for (; k < states; ++k) store_steps<N>(block, index, k, count, density(k));
  }
};

/// One log-density, from anything with a member `fill`.
template <class F>
double one_log_density(const F& family, std::size_t state, std::span<const double> row) {
  const Series series(row.data(), 1, row.size(), row.size());
  const std::size_t step = 0;
  double result = 0;
  family.fill({series, {&step, 1}, state, 1, {&result, 1, 1}});
  return result;
}

/// A built-in family names the library's copies of its job; any other is compiled where it is used.
template <class F>
constexpr Isa isa_of = native_isa;
template <class F>
  requires requires { F::isa; }
constexpr Isa isa_of<F> = F::isa;

template <Family F>
void fill_densities(const F& family, const DensityRequest& request) {
  if constexpr (requires { family.fill(request); }) {
    family.fill(request);
  } else if constexpr (UnivariateFamily<F>) {
    run<isa_of<F>>(UnivariateDensities<F>{family, request});
  } else {
    for (std::size_t index = 0; index < request.steps.size(); ++index) {
      const auto row = request.series.row(request.steps[index]).first(family.columns());
      const bool observed = !std::ranges::all_of(row, is_missing);
      for (std::size_t k = 0; k < request.states; ++k) {
        request.block(index, k) = observed ? family.log_density(request.first_state + k, row) : 0;
      }
    }
  }
}

}  // namespace detail
}  // namespace trellis
