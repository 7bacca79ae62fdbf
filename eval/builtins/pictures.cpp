// The prelude sorts out the arguments of `plot` and its kin. These take them to the drawing code.
#include <boost/algorithm/string/predicate.hpp>

#include "eval/builtins/builtin.hpp"
#include "eval/builtins/parameters.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/files.hpp"
#include "eval/pictures/drawing.hpp"
#include "eval/pictures/label.hpp"
#include "eval/pictures/palette.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

using namespace pictures;

std::span<const Value> items_in(const Value& tuple) {
  return tuple.as<TuplePtr>()->items();
}

Captions captions_of(const Value& tuple) {
  const auto caption = [&](std::size_t index, std::string_view what) {
    const Value& text = items_in(tuple)[index];
    return text.is<None>() ? "" : clean_label(to_text(text, what));
  };
  return {caption(0, "title"), caption(1, "xlabel"), caption(2, "ylabel")};
}

Array elements_of(Context& context, const Value& tensor, DType dtype) {
  return to_host(context, to_tensor(context, tensor, dtype));
}

/// The row of a matrix, or its only one.
std::span<const double> row_of(const Array& matrix, std::int64_t row) {
  const std::int64_t length = matrix.shape()[1];
  return {matrix.elements<double>() + (matrix.shape()[0] == 1 ? 0 : row * length),
          static_cast<std::size_t>(length)};
}

template <class Picture>
void show(Context& context, const Picture& picture, const Value& file) {
  context.expect_effect();
  Environment& environment = context.environment();
  StringBuilder out(context);
  if (file.is<None>()) {
    write_for_terminal(out, picture, environment.host().display());
    environment.print(out.text());
    return;
  }
  const std::filesystem::path path = to_path(file);
  if (!boost::iends_with(path.native(), ".svg", std::locale::classic())) {
    fail(ErrorKind::value, "pictures are saved as SVG, so the file's name must end in .svg");
  }
  IFiles& files = environment.files();
  write_svg(out, picture);
  files.save_text(context, path, out.text());
}

template <Mark mark>
Value draw_chart(Context& context, const Arguments& arguments) {
  context.expect_wait();
  Chart chart{.mark = mark, .captions = captions_of(arguments[2])};
  std::vector<Array> arrays;
  Charge charge(context.budget(), 0);
  Pace pace(context);
  std::size_t count = 0;
  for (const Value& group : items_in(arguments[0])) {
    const Array x = elements_of(context, items_in(group)[0], DType::float64);
    const Array y = elements_of(context, items_in(group)[1], DType::float64);
    arrays.insert(arrays.end(), {x, y});
    const std::int64_t rows = y.shape()[0];
    charge.resize(saturated_product(count + rows, 2 * sizeof(Series)));
    chart.layers.resize(std::min(count + rows, styles.size()));
    for (std::int64_t row = 0; row < rows; ++row) {
      pace.step();
      chart.layers[count++ % styles.size()].push_back({row_of(x, row), row_of(y, row)});
    }
  }
  const std::span<const Value> labels = items_in(arguments[1]);
  for (const Value& label : labels.first(std::min(labels.size(), chart.layers.size()))) {
    chart.legend.push_back(clean_label(to_text(label, "a label")));
  }
  chart.unlisted = labels.empty() ? 0 : count - chart.legend.size();
  show(context, chart, arguments[3]);
  return {};
}

Value draw_image(Context& context, const Arguments& arguments) {
  context.expect_wait();
  const auto limit = [&](std::size_t index, std::string_view what) {
    return arguments.has(index) ? std::optional(to_real(context, arguments[index], what)) : std::nullopt;
  };
  const bool is_matrix = arguments[0].as<NodePtr>()->rank() == 2;
  const Array pixels = elements_of(context, arguments[0], is_matrix ? DType::float64 : DType::uint8);
  Image image{.rows = static_cast<std::size_t>(pixels.shape()[0]),
              .columns = static_cast<std::size_t>(pixels.shape()[1]),
              .lowest = limit(1, "vmin"),
              .highest = limit(2, "vmax"),
              .captions = captions_of(arguments[3])};
  const auto size = static_cast<std::size_t>(pixels.size());
  if (is_matrix) {
    image.values = {pixels.elements<double>(), size};
  } else {
    image.colours = {pixels.elements<std::uint8_t>(), size};
  }
  show(context, image, arguments[4]);
  return {};
}

Value style_count(Context& /*context*/, const Arguments& /*arguments*/) {
  return static_cast<std::int64_t>(styles.size());
}

// A group is a pair of matrices with a row for each series; that of x may have one row for all.
constexpr auto builtins = std::to_array<Builtin>({
    {"_draw_lines", "groups, labels, captions, file", "Shows or saves the lines.", draw_chart<Mark::line>},
    {"_draw_dots", "groups, labels, captions, file", "Shows or saves the dots.", draw_chart<Mark::dot>},
    {"_draw_bars", "groups, labels, captions, file", "Shows or saves the bars.", draw_chart<Mark::bar>},
    {"_draw_image", "x, vmin, vmax, captions, file", "Shows or saves a matrix, or RGBA bytes.", draw_image},
    {"_style_count", "", "How many series can be told apart.", style_count},
});

}  // namespace

std::span<const Builtin> picture_builtins() {
  return builtins;
}

}  // namespace ricci::core
