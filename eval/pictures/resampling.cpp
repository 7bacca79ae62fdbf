#include "eval/pictures/resampling.hpp"

#include "eval/pace.hpp"

namespace ricci::core::pictures {
namespace {

struct Span {
  std::size_t first = 0;
  std::size_t end = 0;
};

/// The pixels, among `count`, that lie under one of the samples.
Span pixels_under(std::size_t sample, std::size_t samples, std::size_t count) {
  if (samples >= count) {
    const std::size_t nearest = (2 * sample + 1) * count / (2 * samples);
    return {nearest, nearest + 1};
  }
  return {sample * count / samples, (sample + 1) * count / samples};
}

template <class Visit>
void for_each_pixel(Pace& pace, const Image& image, Span rows, Span columns, Visit visit) {
  for (std::size_t row = rows.first; row < rows.end; ++row) {
    for (std::size_t column = columns.first; column < columns.end; ++column) {
      pace.step();
      visit(row * image.columns + column);
    }
  }
}

Sample mean_value(Pace& pace, const Image& image, Span rows, Span columns, const Axis& scale) {
  double total = 0;
  double count = 0;
  for_each_pixel(pace, image, rows, columns, [&](std::size_t index) {
    if (std::isfinite(image.values[index])) {
      total += scale.fraction(image.values[index]);
      ++count;
    }
  });
  return count > 0 ? Sample{heat_colour(total / count), static_cast<float>(total / count)} : Sample{};
}

Sample mean_colour(Pace& pace, const Image& image, Span rows, Span columns) {
  constexpr std::size_t alpha = 3;
  std::array<std::uint64_t, 4> totals{};
  std::uint64_t count = 0;
  for_each_pixel(pace, image, rows, columns, [&](std::size_t index) {
    const auto pixel = image.colours.subspan(index * totals.size(), totals.size());
    for (std::size_t channel = 0; channel < alpha; ++channel) {
      totals[channel] += pixel[channel] * pixel[alpha];
    }
    totals[alpha] += pixel[alpha];
    ++count;
  });
  if (totals[alpha] == 0) {
    return {};
  }
  const auto mean = [&](std::size_t channel, std::uint64_t weight) {
    return static_cast<std::uint8_t>((totals[channel] + weight / 2) / weight);
  };
  const Colour colour{mean(0, totals[alpha]), mean(1, totals[alpha]), mean(2, totals[alpha]),
                      mean(alpha, count)};
  return {colour, static_cast<float>(brightness(colour))};
}

}  // namespace

Size fitted_size(const Image& image, Size room, int least) {
  const auto columns = static_cast<double>(image.columns);
  const auto rows = static_cast<double>(image.rows);
  double zoom = std::min(room.width / columns, room.height / rows);
  zoom = zoom > 1 ? std::floor(zoom) : zoom;  // So that all pixels are alike.
  const auto side = [&](double count, int most) {
    return std::min(std::max(static_cast<int>(std::lround(count * zoom)), least), most);
  };
  return {side(columns, room.width), side(rows, room.height)};
}

Extent index_extent(std::size_t count) {
  return {-0.5, static_cast<double>(count) - 0.5};
}

std::optional<Extent> value_extent(Context& context, const Image& image) {
  if (image.values.empty()) {
    return std::nullopt;
  }
  Extent found;
  Pace pace(context);
  for (const double value : image.values) {
    pace.step();
    found.include(value);
  }
  if (found.empty()) {
    fail(ErrorKind::value, "there is nothing to draw: no element is finite");
  }
  if (!image.lowest && !image.highest) {
    return found;
  }
  const Extent chosen{image.lowest.value_or(found.low), image.highest.value_or(found.high), false};
  if (!std::isfinite(chosen.low) || !std::isfinite(chosen.high) || chosen.empty()) {
    fail(ErrorKind::value, "imshow: vmin and vmax must be finite and in order, not {} and {}", chosen.low,
         chosen.high);
  }
  return chosen;
}

Samples resample(Context& context, const Image& image, const std::optional<Extent>& scale, Size size) {
  const std::size_t count = size.width * size.height;
  Samples samples{Charge(context.budget(), count * sizeof(Sample)), size};
  samples.items.reserve(count);
  const Axis axis(scale.value_or(Extent{0, 1}), Ends::tight, 2);
  Pace pace(context);
  for (int y = 0; y < size.height; ++y) {
    const Span rows = pixels_under(y, size.height, image.rows);
    for (int x = 0; x < size.width; ++x) {
      const Span columns = pixels_under(x, size.width, image.columns);
      samples.items.push_back(scale ? mean_value(pace, image, rows, columns, axis)
                                    : mean_colour(pace, image, rows, columns));
    }
  }
  return samples;
}

}  // namespace ricci::core::pictures
