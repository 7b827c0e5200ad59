#pragma once

#include <memory>
#include <optional>
#include <trellis/adaptor.hpp>
#include <trellis/array_chain.hpp>
#include <trellis/models/npy_file.hpp>

namespace trellis {

/// Log-potentials, as any model may have saved them. Minus infinity forbids a state or a move.
struct PotentialArrays {
  NpyArray unary;                        ///< T by K.
  NpyArray pairwise;                     ///< K by K or T - 1 by K by K, from by to.
  std::optional<NpyArray> initial = {};  ///< K.
  std::optional<NpyArray> final = {};    ///< K.
};

/// The chain of those arrays, which it owns. It is cheap to copy.
class Potentials : public Adaptor<ArrayChain<double>> {
 public:
  /// Throws InvalidInput, naming the file, if the shapes do not agree or if an entry is NaN or plus
  /// infinity.
  explicit Potentials(PotentialArrays arrays);

 private:
  explicit Potentials(std::shared_ptr<const PotentialArrays> arrays);

  std::shared_ptr<const PotentialArrays> arrays_;
};

}  // namespace trellis
