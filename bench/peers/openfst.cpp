// Times OpenFst's n-best search on a chain. Reads T, K, n, the T by K unary and the K by K pairwise
// log-weights; prints the seconds of the search alone, and then the worst score that it found.
#include <fst/shortest-path.h>
#include <fst/vector-fst.h>

#include <algorithm>
#include <ctime>
#include <iostream>
#include <vector>

int main() {
  using Arc = fst::ArcTpl<fst::TropicalWeightTpl<double>>;
  int steps = 0;
  int states = 0;
  int n = 0;
  std::cin >> steps >> states >> n;
  std::vector<double> unary(steps * states);
  std::vector<double> pairwise(states * states);
  for (double& weight : unary) std::cin >> weight;
  for (double& weight : pairwise) std::cin >> weight;

  fst::VectorFst<Arc> lattice;
  for (int node = 0; node <= steps * states; ++node) lattice.AddState();
  lattice.SetStart(0);
  for (int to = 0; to < states; ++to) {
    lattice.AddArc(0, Arc(to + 1, to + 1, -unary[to], 1 + to));
    lattice.SetFinal(1 + ((steps - 1) * states) + to, Arc::Weight::One());
  }
  for (int step = 1; step < steps; ++step) {
    for (int from = 0; from < states; ++from) {
      for (int to = 0; to < states; ++to) {
        const double cost = -pairwise[(from * states) + to] - unary[(step * states) + to];
        lattice.AddArc(1 + ((step - 1) * states) + from,
                       Arc(to + 1, to + 1, cost, 1 + (step * states) + to));
      }
    }
  }

  fst::VectorFst<Arc> found;
  const auto start = std::clock();
  fst::ShortestPath(lattice, &found, n);
  const double time = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;

  std::vector<Arc::Weight> to_end;
  fst::ShortestDistance(found, &to_end, true);
  double worst = -to_end[found.Start()].Value();
  for (fst::ArcIterator<fst::VectorFst<Arc>> arc(found, found.Start()); !arc.Done(); arc.Next()) {
    worst = std::min(worst, -fst::Times(arc.Value().weight, to_end[arc.Value().nextstate]).Value());
  }
  std::cout.precision(17);
  std::cout << time << ' ' << worst << '\n';
}
