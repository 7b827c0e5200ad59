#include <trellis/models/stages.hpp>
#include <utility>

namespace trellis {

Stages::Stages(const Durations& durations, std::vector<bool> absorbing)
    : per_state_(durations.maximum + 1), open_ended_(false) {
  Parts parts{{}, std::move(absorbing)};
  for (std::size_t state = 0; state < parts.absorbing.size(); ++state) {
    parts.tables.emplace_back(durations, state);
  }
  parts_ = std::make_shared<const Parts>(std::move(parts));
}

Stages Stages::open_ended() const {
  Stages open = *this;
  open.open_ended_ = true;
  return open;
}

std::size_t Stages::next(std::size_t node) const {
  return absorbing(state_of(node)) || stage_of(node) + 1 == per_state_ ? node : node + 1;
}

double Stages::entering(std::size_t node) const {
  const std::size_t state = state_of(node);
  if (stage_of(node) == 1) return absorbing(state) ? 0 : log_reached(state, 1);
  return stage_of(node) == 0 && !absorbing(state) ? durations(state).log_probability[1]
                                                  : -infinity<double>;
}

double Stages::within(std::size_t from, std::size_t to) const {
  const std::size_t state = state_of(from);
  const std::size_t stage = stage_of(from);
  if (absorbing(state)) return stage == 1 && to == from ? 0 : -infinity<double>;
  const auto& [log_probability, log_survival] = durations(state);
  if (log_survival[stage + 1] == -infinity<double>) return -infinity<double>;
  if (to == node(state, 0)) return log_probability[stage + 1] - log_reached(state, stage);
  return to == from + 1 ? log_reached(state, stage + 1) - log_reached(state, stage)
                        : -infinity<double>;
}

std::vector<State> Stages::nodes_of(std::span<const State> states) const {
  std::vector<State> nodes(states.begin(), states.end());
  for (std::size_t step = 0; step < states.size() && !trivial(); ++step) {
    const bool starts = step == 0 || states[step - 1] != states[step];
    const bool ends = step + 1 < states.size() && states[step + 1] != states[step];
    nodes[step] = static_cast<State>(starts || ends ? node(states[step], ends ? 0 : 1)
                                                    : next(nodes[step - 1]));
  }
  return nodes;
}

void Stages::to_states(std::span<State> nodes) const {
  if (trivial()) return;
  for (State& each : nodes) each = static_cast<State>(state_of(each));
}

}  // namespace trellis
