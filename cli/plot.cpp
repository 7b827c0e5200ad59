#include "plot.hpp"

#include <algorithm>
#include <filesystem>
#include <limits>

#include "canvas.hpp"
#include "plot_data.hpp"

namespace trellis::cli {
namespace {

constexpr State no_state = std::numeric_limits<State>::max();
constexpr std::size_t most_columns = 6;
constexpr double strip_height = 16;
constexpr double posterior_height = 100;
constexpr double no_state_darkness = 0.12;

/// Stacks the colours' shares of each bin. `add(step, weights)` adds a step's weight to each
/// colour.
template <std::invocable<std::size_t, std::span<double>> Add>
void draw_stack(Canvas& canvas, const Box& panel, Add add) {
  const Timeline& time = canvas.time;
  std::vector<Shape> layers(canvas.palette.size());
  for (Shape& layer : layers) layer.move(panel.left, panel.bottom());
  for (std::size_t bin = 0; bin < time.bins(); ++bin) {
    std::vector<double> weights(layers.size());
    const StepRange steps = time.steps(bin);
    for (std::size_t step = steps.first; step < steps.end; ++step) add(step, weights);
    double height = 0;
    for (std::size_t index = 0; index < layers.size(); ++index) {
      height += panel.height * weights[index] / static_cast<double>(steps.length());
      layers[index].stair(time.edge(bin), panel.bottom() - height);
    }
  }
  // Each layer stands on the floor and hides part of the one before, so no seam can show.
  canvas.svg.fill(panel, grey(no_state_darkness));
  for (std::size_t index = layers.size(); index-- > 0;) {
    canvas.svg.fill(layers[index].stair(panel.right(), panel.bottom()),
                    canvas.palette.colour(index));
  }
}

void draw_track(Canvas& canvas, const Track& track, std::size_t states, bool is_first) {
  const Box strip = canvas.add_panel(strip_height, is_first ? 12 : 4);
  draw_stack(canvas, strip, [&](std::size_t step, std::span<double> weights) {
    if (track.states[step] < states) ++weights[canvas.palette.index_of(track.states[step])];
  });
  canvas.frame(strip, {});
  canvas.svg.text(-8, strip.top + (strip.height / 2), track.name, Svg::Anchor::end);
}

void draw_posteriors(Canvas& canvas, const Table<double>& posteriors, const Track& viterbi) {
  std::vector<std::size_t> colour_of(posteriors.columns());
  for (std::size_t state = 0; state < posteriors.columns(); ++state) {
    colour_of[state] = canvas.palette.index_of(state);
  }
  const Box panel = canvas.add_panel(posterior_height, 12);
  draw_stack(canvas, panel, [&](std::size_t step, std::span<double> weights) {
    if (viterbi.states[step] >= colour_of.size()) return;
    for (std::size_t state = 0; state < colour_of.size(); ++state) {
      weights[colour_of[state]] += posteriors(step, state);
    }
  });
  canvas.frame(panel, Scale{0, 1}.ticks(2, false), "P(state | data)");
}

void explain_gaps(Canvas& canvas, std::span<const Track> tracks, std::size_t states) {
  const auto has_gaps = [&](const Track& track) {
    return std::ranges::max(track.states) >= states;
  };
  if (std::ranges::none_of(tracks, has_gaps)) return;
  canvas.explain({has_gaps(tracks[0]) ? "no state: the sequence is impossible" : "state unknown",
                  grey(no_state_darkness)});
}

}  // namespace

void Track::append(std::span<const State> path, std::size_t steps) {
  states.insert(states.end(), path.begin(), path.end());
  states.insert(states.end(), steps - path.size(), no_state);
}

Track viterbi_track(const Input& input, std::span<const Path> paths) {
  Track track{"Viterbi", {}};
  for (std::size_t index = 0; index < paths.size(); ++index) {
    track.append(paths[index].states, input.data.lengths()[index]);
  }
  return track;
}

Track track_of(std::string name, std::span<const std::optional<State>> states) {
  Track track{std::move(name), {}};
  for (const std::optional<State> state : states) track.states.push_back(state.value_or(no_state));
  return track;
}

void declare_plot(Arguments& arguments, std::string& path) {
  arguments.option({"--plot", "FILE", "Draw the data, decoded states and posteriors as SVG"},
                   [&path](const std::string& text) {
                     const std::string ending = std::filesystem::path(text).extension().string();
                     require(ending.empty() || ending == ".svg" || ending == ".SVG",
                             "the picture is SVG, so its name must end in .svg; rsvg-convert or "
                             "Inkscape turns it into PDF or PNG");
                     path = text;
                   });
}

void write_plot(const std::string& path, const Input& input, std::span<const Track> tracks,
                const Table<double>& posteriors) {
  Canvas canvas(input.data, input.model.state_names());
  const std::size_t columns = input.model.emission().modelled_columns();
  for (std::size_t column = 0; column < std::min(columns, most_columns); ++column) {
    draw_column(canvas, input, column, tracks[0].states, columns == 1 ? 180 : 110);
  }
  for (const Track& track : tracks) {
    draw_track(canvas, track, input.model.states(), &track == tracks.data());
  }
  draw_posteriors(canvas, posteriors, tracks[0]);

  explain_gaps(canvas, tracks, input.model.states());
  if (canvas.time.is_binned()) {
    const std::size_t least = canvas.time.steps(0).length();
    canvas.remark(fmt::format(
        "Each column of the picture sums up {}{} steps.", least,
        posteriors.rows() % canvas.time.bins() == 0 ? "" : fmt::format(" or {}", least + 1)));
  }
  if (columns > most_columns) {
    canvas.remark(fmt::format("The first {} of {} variables are shown.", most_columns, columns));
  }
  Output output(path);
  output.write(canvas.finish(fmt::format("{}; {}", outline(input.model), extent(input.data))));
  output.close();
}

}  // namespace trellis::cli
