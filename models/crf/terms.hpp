#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <trellis/models/crf/data.hpp>
#include <trellis/table.hpp>
#include <vector>

// A token's score for a label is the sum, over its features, of value times weight. These classes
// lay out that sum, and its derivative, for speed.
namespace trellis::detail {

/// Numbers that start on a cache line, as each dense row of weights then does.
using AlignedNumbers = std::vector<double, boost::alignment::aligned_allocator<double, 64>>;

/// The slots that hold one feature's weights.
struct WeightRow {
  std::uint32_t first = 0;
  std::uint32_t count = 0;
};

/// Gives each weight a slot in one array. Most features have weights for a label or two, and get a
/// sparse row. The few that have many are the frequent ones, and get a dense row, padded with
/// zeros, that is added in vector registers.
class WeightLayout {
 public:
  static constexpr std::size_t block = 8;

  explicit WeightLayout(std::size_t labels) : label_count_(labels), width_(in_blocks(labels)) {}

  std::size_t label_count() const { return label_count_; }
  /// The length of a dense row: the number of labels, rounded up to whole blocks.
  std::size_t width() const { return width_; }
  std::size_t slots() const { return labels_.size(); }
  std::span<const WeightRow> rows() const { return rows_; }
  /// The label of each slot.
  std::span<const std::uint16_t> labels() const { return labels_; }

  /// Adds the next feature, and appends the slot of each of its labels to `slots`.
  void add_row(std::span<const State> labels, std::vector<std::uint32_t>& slots);

 private:
  static std::size_t in_blocks(std::size_t count) { return (count + block - 1) / block * block; }

  std::size_t label_count_;
  std::size_t width_;
  std::vector<WeightRow> rows_;
  std::vector<std::uint16_t> labels_;
};

/// The features of some tokens, as rows of a layout, which must outlive this.
class Terms {
 public:
  explicit Terms(const WeightLayout& layout) : layout_(&layout) {}

  /// `rows` has one for each of the data's features; it is empty for a feature to be ignored.
  void append(const CrfData& data, StepRange tokens, std::span<const WeightRow> rows);

  std::size_t tokens() const { return bounds_.size() / 2; }

  /// Writes the scores of `tokens`. `weights` has the layout's slots.
  void score(std::span<const std::size_t> tokens, const double* weights,
             UnaryBlock<double> scores) const;
  /// Given the derivatives by every token's scores, adds those by the layout's slots.
  void add_gradient(const Table<double>& by_score, double* by_weight) const;

  /// The jobs that do those two, in vector_terms.hpp.
  struct Scoring;
  struct Differentiation;

 private:
  /// A whole dense row, or one weight of a sparse row: a loop over each short row would mispredict.
  struct Term {
    std::uint32_t slot;
    State label;
    double value;
  };

  std::span<const Term> run(std::size_t index) const {
    return {terms_.data() + bounds_[index], terms_.data() + bounds_[index + 1]};
  }
  std::span<const Term> dense(std::size_t token) const { return run(2 * token); }
  std::span<const Term> sparse(std::size_t token) const { return run((2 * token) + 1); }

  /// Starts to load the rows of the terms a little after this token's, as few are in the cache.
  void prefetch(std::size_t token, const double* slots) const {
    constexpr std::size_t ahead = 32;
    constexpr std::size_t count = 12;
    const std::size_t first = bounds_[2 * token] + ahead;
    if (first + count > terms_.size()) return;
#pragma GCC unroll 12
    for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(slots + terms_[first + i].slot);
  }

  const WeightLayout* layout_;
  std::vector<Term> terms_;
  std::vector<std::size_t> bounds_{0};
};

}  // namespace trellis::detail
