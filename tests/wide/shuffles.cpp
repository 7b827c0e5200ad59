#include <cmath>
#include <numeric>
#include <trellis/chain.hpp>
#include <trellis/detail/row_picker.hpp>
#include <trellis/semirings/detail/exponential.hpp>
#include <vector>

#include "support/catch.hpp"

namespace trellis::test {

using Baseline = Lanes<double, Isa::baseline>;
using Wide = Lanes<double, native_isa>;
using WideFloat = Lanes<float, native_isa>;

TEMPLATE_TEST_CASE("each lane picks its own row", "", Baseline, Wide, WideFloat) {
  using Real = Scalar<TestType>;
  const std::size_t rows = GENERATE(1, 4, 5, 16, 17, 32, 33);
  const std::size_t columns = GENERATE(2, 9, 35);
  detail::Buffer<Real> entries(rows * columns);
  std::iota(entries.begin(), entries.end(), 0);
  std::array<Real, width_of<TestType>> wanted;
  for (std::size_t i = 0; i < wanted.size(); ++i) wanted[i] = (rows - 1 + (7 * i)) % rows;
  const auto row = load<TestType>(wanted.data());
  std::size_t next = 0;
  const detail::RowPicker<Real> picker(rows, entries);
  picker.pick(std::array{row}, 1, columns - 1, [&](std::size_t, std::size_t k, TestType found) {
    CHECK(k == next++);
    CHECK(all(found == (row * columns) + (1 + k)));
  });
  CHECK(next == columns - 1);
}

TEMPLATE_TEST_CASE("lanes are written to their rows and no further", "", Baseline, Wide,
                   WideFloat) {
  constexpr std::size_t width = width_of<TestType>;
  std::vector<TestType> columns(80 + width, 0);
  for (std::size_t i = 0; i < 80; ++i) columns[i] = (detail::lane_numbers<TestType>() * 100) + i;
  const std::size_t stagger = GENERATE(0, 1, 3);
  std::vector rows(width, std::vector<State>(82, 9999));
  auto wanted = rows;
  std::array<detail::LaneTarget<State>, width> targets;
  for (std::size_t lane = 0; lane < width; ++lane) {
    const std::size_t first = lane * stagger;
    const std::size_t end = 77 - lane;
    targets[lane] = {&rows[lane][1], first, end};
    std::iota(&wanted[lane][1], &wanted[lane][1 + end - first], (100 * lane) + first);
  }
  detail::write_columns(columns.data(), targets);
  CHECK(rows == wanted);
}

TEMPLATE_TEST_CASE("the exponential is as exact as its argument", "", Baseline, Wide) {
  const auto exp_of = [](double x) {
    return detail::fields_of<double>(detail::normal_exp(TestType(x)))[0];
  };
  double worst = 0;
  for (int i = -70'800; i < 70'900; ++i) {
    const double x = i / 100.0001;
    const auto error = static_cast<double>((exp_of(x) / std::exp(static_cast<long double>(x))) - 1);
    worst = std::max(worst, std::abs(error) / (2 + (std::abs(x) / 4)));
  }
  CHECK(worst < std::numeric_limits<double>::epsilon());
  CHECK(exp_of(0) == 1);
  for (const double far : {710.0, 1e300, infinity<double>}) {
    CHECK(exp_of(far) == infinity<double>);
    CHECK(exp_of(-far) == 0);
  }
}

}  // namespace trellis::test
