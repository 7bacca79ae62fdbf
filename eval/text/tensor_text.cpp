#include "eval/text/tensor_text.hpp"

#include <algorithm>
#include <cmath>

#include "eval/number/reading.hpp"
#include "eval/strings.hpp"
#include "eval/tensor/indexing.hpp"
#include "eval/tensor/tensor.hpp"
#include "eval/text/number_text.hpp"

namespace ricci::core {
namespace {

constexpr std::int64_t max_unshortened = 1'000;
constexpr std::int64_t max_shown = 1'500;
constexpr std::int64_t edge_items = 3;
constexpr std::size_t significant_digits = 8;

/// The items of one axis that are shown: some from each end, with `...` between if that is not all.
struct Window {
  std::int64_t extent;
  std::int64_t head;
  std::int64_t tail;

  [[nodiscard]] std::int64_t shown() const { return head + tail; }
  [[nodiscard]] bool shortened() const { return shown() < extent; }

  void narrow(std::int64_t most_head, std::int64_t most_tail) {
    if (shown() > most_head + most_tail) {
      head = most_head;
      tail = most_tail;
    }
  }
};

using Windows = std::span<const Window>;

std::vector<Window> choose_windows(const GraphNode& tensor) {
  std::vector<Window> windows;
  for (const std::int64_t extent : tensor.shape()) {
    windows.push_back({extent, extent, 0});
    if (tensor.size() > max_unshortened) {
      windows.back().narrow(edge_items, edge_items);
    }
  }
  // At high ranks that still leaves too many, so outer axes give up more: all but their ends, then their
  // last.
  for (const std::int64_t tail : {1, 0}) {
    for (Window& window : windows) {
      std::int64_t shown = 1;
      for (const Window& each : windows) {
        shown *= each.shown();
      }
      if (shown > max_shown) {
        window.narrow(1, tail);
      }
    }
  }
  return windows;
}

/// Computes only the elements that are shown.
void fetch(Context& context, const NodePtr& tensor, Windows windows, std::vector<Scalar>& elements) {
  if (std::ranges::none_of(windows, &Window::shortened)) {
    const Array array = to_host(context, tensor);
    for (std::int64_t index = 0; index < tensor->size(); ++index) {
      elements.push_back(element_at(array, index));
    }
    return;
  }
  const Window& window = windows.front();
  const Windows inner = windows.subspan(1);
  for (const Slice& end : {Slice{0, window.head}, Slice{window.extent - window.tail, window.extent}}) {
    if (std::ranges::none_of(inner, &Window::shortened)) {
      fetch(context, index_tensor(context, tensor, std::make_shared<const Slice>(end)), {}, elements);
      continue;
    }
    const Range indices = end.over(window.extent);
    for (std::int64_t index = 0; index < indices.size; ++index) {
      fetch(context, index_tensor(context, tensor, indices.at(index)), inner, elements);
    }
  }
}

/// Floats with one notation for all, padded on the right so that aligning their ends aligns their points.
std::vector<std::string> real_cells(std::span<const Scalar> elements) {
  std::vector<double> reals;
  bool scientific = false;
  for (const Scalar& element : elements) {
    const double exact = as_printed(element).as<double>();
    const double size =
        std::abs(reals.emplace_back(read_real(scientific_text(exact, significant_digits - 1)).value()));
    scientific = scientific || (std::isfinite(size) && size != 0 && (size < 1e-4 || size >= 1e8));
  }
  std::size_t decimals = 1;
  for (const double real : reals) {
    const std::string text = scientific ? scientific_text(real) : shortest_text(real);
    if (const std::size_t point = text.find('.'); point != std::string::npos) {
      decimals = std::max(decimals, std::min(text.find('e'), text.size()) - point - 1);
    }
  }
  std::vector<std::string> cells;
  std::size_t widest_fraction = 0;
  for (const double real : reals) {
    const std::string& cell =
        cells.emplace_back(scientific && std::isfinite(real) ? scientific_text(real, decimals)
                                                             : with_point(shortest_text(real)));
    widest_fraction = std::max(widest_fraction, cell.size() - std::min(cell.find('.'), cell.size()));
  }
  for (std::string& cell : cells) {
    if (const std::size_t point = cell.find('.'); point != std::string::npos) {
      cell.resize(point + widest_fraction, ' ');
    }
  }
  return cells;
}

/// Real parts are aligned as floats are, and so are imaginary ones.
std::vector<std::string> complex_cells(std::span<const Scalar> elements) {
  std::vector<Scalar> reals;
  std::vector<Scalar> sizes;
  for (const Scalar& element : elements) {
    reals.push_back(element.cast(real_dtype(element.dtype())));
    sizes.push_back(Scalar::of(std::abs(element.as<Complex>().imag())).cast(reals.back().dtype()));
  }
  std::vector<std::string> cells = real_cells(reals);
  std::vector<std::string> imaginary = real_cells(sizes);
  const std::size_t width = std::ranges::max(imaginary, {}, &std::string::size).size() + 1;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const double part = elements[index].as<Complex>().imag();
    imaginary[index].insert(imaginary[index].find_last_not_of(' ') + 1, 1, 'j');
    cells[index] += fmt::format(" {} {:>{}}", std::signbit(part) && !std::isnan(part) ? '-' : '+',
                                imaginary[index], width);
  }
  return cells;
}

/// Lays out cells in nested brackets, right-aligned to one width.
class Grid {
 public:
  Grid(StringBuilder& out, std::span<const std::string> cells, std::size_t columns)
      : out_(&out), cells_(cells), columns_(columns) {
    for (const std::string& cell : cells) {
      width_ = std::max(width_, count_code_points(cell));
    }
  }

  /// Writes the next block, whose opening bracket stands in `column`.
  void write(Windows windows, std::size_t column) {
    const Window& window = windows.front();
    const std::int64_t entries = window.shown() + (window.shortened() ? 1 : 0);
    const std::size_t indent = column + 1;
    std::size_t used = indent;
    out_->append("[");
    for (std::int64_t entry = 0; entry < entries; ++entry) {
      const bool is_gap = window.shortened() && entry == window.head;
      const std::size_t width = is_gap ? gap.size() : width_;
      if (entry > 0) {
        used = separate(windows.size(), indent, used, width);
      }
      used += width;
      if (is_gap) {
        out_->append(gap);
      } else if (windows.size() > 1) {
        write(windows.subspan(1), indent);
      } else {
        write_cell();
      }
    }
    out_->append("]");
  }

 private:
  static constexpr std::string_view gap = "...";

  /// Writes what comes before an entry of `width` on an axis of `rank`, and gives the column after it.
  std::size_t separate(std::size_t rank, std::size_t indent, std::size_t used, std::size_t width) {
    // A line keeps room for as many closing brackets as it is indented.
    if (rank == 1 && used + 2 + width + indent <= columns_) {
      out_->append(", ");
      return used + 2;
    }
    out_->append(rank > 2 ? ",\n\n" : ",\n");
    out_->repeat(" ", indent);
    return indent;
  }

  void write_cell() {
    out_->repeat(" ", width_ - count_code_points(cells_.front()));
    out_->append(cells_.front());
    cells_ = cells_.subspan(1);
  }

  StringBuilder* out_;
  std::span<const std::string> cells_;
  std::size_t columns_;
  std::size_t width_ = 0;
};

using CellWriter = std::function<std::vector<std::string>(std::span<const Scalar>)>;

std::string grid_text(Context& context, const NodePtr& tensor, TextFrame frame,
                      const CellWriter& write_cells) {
  if (tensor->size() == 0) {
    return "[]";
  }
  const std::vector<Window> windows = choose_windows(*tensor);
  std::vector<Scalar> elements;
  fetch(context, tensor, windows, elements);
  const std::vector<std::string> cells = write_cells(elements);
  StringBuilder out(context);
  Grid(out, cells, frame.columns).write(windows, frame.margin);
  return out.take();
}

CellWriter each_cell(Context& context, const std::function<std::string(const Value&)>& write) {
  return [&context, write](std::span<const Scalar> elements) {
    std::vector<std::string> cells;
    Charge charge(context.budget(), 0);
    for (const Scalar& element : elements) {
      charge.resize(charge.bytes() + cells.emplace_back(write(to_number(element))).size());
    }
    return cells;
  };
}

}  // namespace

Scalar element_at(const Array& array, std::int64_t index) {
  return Scalar::read(array.dtype, array.data() + index * static_cast<std::int64_t>(info(array.dtype).size));
}

std::string tensor_text(Context& context, const NodePtr& tensor, TextFrame frame) {
  const std::size_t margin = frame.margin;
  const auto plain = [&](const Value& number) { return number_text(context, number); };
  if (tensor->rank() == 0) {
    return plain(as_printed(element_at(to_host(context, tensor), 0)));
  }
  const CellWriter inexact_cells = is_complex(tensor->dtype()) ? complex_cells : real_cells;
  std::string text = grid_text(context, tensor, frame,
                               is_inexact(tensor->dtype()) ? inexact_cells : each_cell(context, plain));
  std::string label = fmt::format("{} {}", info(tensor->dtype()).name, to_string(tensor->shape()));
  if (tensor->device().kind != Device::Kind::cpu) {
    label += fmt::format(" {}", tensor->device().name());
  }
  const std::size_t last_break = text.rfind('\n');
  const std::size_t used =
      last_break == std::string::npos ? margin + text.size() : text.size() - last_break - 1;
  text += used + 1 + label.size() <= frame.columns ? " " : '\n' + std::string(margin, ' ');
  return text + label;
}

std::string tensor_elements_text(Context& context, const NodePtr& tensor,
                                 const std::function<std::string(const Value&)>& write) {
  return grid_text(context, tensor, {}, each_cell(context, write));
}

}  // namespace ricci::core
