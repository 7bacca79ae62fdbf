#include "backends/cpu/sort.hpp"

#include <atomic>
#include <boost/iterator/counting_iterator.hpp>
#include <stdexcept>
#include <utility>

#include "algebra/lines.hpp"
#include "backends/cpu/radix_sort.hpp"
#include "backends/cpu/scratch.hpp"
#include "backends/cpu/sorting_network.hpp"

namespace ricci::core::cpu {
namespace {

// A coding gives each element an unsigned key of the same order. Equal elements have equal keys.

/// Of an integer, read as unsigned.
template <class Bits>
struct IntegerCoding {
  using Element = Bits;
  using Key = std::common_type_t<Bits, std::uint32_t>;

  Bits sign;  ///< The sign bit, or 0.

  [[nodiscard]] Key key(Bits element) const { return element ^ sign; }
  [[nodiscard]] Bits element(Key key) const { return static_cast<Bits>(key ^ sign); }
  [[nodiscard]] bool is_altered(Bits /*element*/) const { return false; }
};

/// Of a float, read as its bits.
template <class Bits, class Float>
struct FloatCoding {
  using Element = Bits;
  using Key = Bits;

  static constexpr Bits sign = ~(~Bits{0} >> 1);
  static constexpr Bits infinity = std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
  static constexpr Bits nan = std::bit_cast<Bits>(std::numeric_limits<Float>::quiet_NaN());

  [[nodiscard]] Key key(Bits element) const {
    const Bits size = element & ~sign;
    const Bits negative = -static_cast<Bits>(element >= sign);
    return sign + (size > infinity ? nan : (size ^ negative) - negative);
  }

  [[nodiscard]] Bits element(Key key) const { return key < sign ? -key : key - sign; }

  /// Whether it would come back from its key as another zero or NaN.
  [[nodiscard]] bool is_altered(Bits bits) const { return bits == sign || (bits & ~sign) > infinity; }
};

template <class Key>
struct BareKey {
  Key key;
};

template <class Key>
struct PlacedKey {
  Key key;
  Key position;
};

template <class Coding, class Item>
class LineSorter {
 public:
  LineSorter(Coding coding, const Lines& lines, const Array& source, const Array& output, ThreadPool& pool,
             const std::stop_token& stop)
      : coding_(coding),
        lines_(lines),
        source_(source.elements<Element>()),
        output_(output.elements<Result>()),
        pool_(pool),
        stop_(stop) {}

  void sort(ArrayAlgebra& algebra) const {
    if (lines_.length > longest_serial_sort) {
      return sort_in_turn(algebra);
    }
    if constexpr (!gives_positions) {
      if (lines_.length <= SortingNetwork::longest && lines_.count() >= lanes) {
        return sort_abreast();
      }
    }
    sort_apart();
  }

 private:
  using Element = typename Coding::Element;
  using Key = decltype(Item::key);
  static constexpr bool gives_positions = std::is_same_v<Item, PlacedKey<Key>>;
  using Result = std::conditional_t<gives_positions, std::int64_t, Element>;
  static constexpr std::int64_t lanes = KeyLanes<Key>().size();

  /// Long lines, each on all the threads.
  void sort_in_turn(ArrayAlgebra& algebra) const {
    const TensorType bytes{DType::uint8, {lines_.length, sizeof(Item)}};
    const Array spare = algebra.allocate(bytes);
    const bool fits_output = lines_.inner == 1 && sizeof(Item) == sizeof(Result) && !gives_positions;
    const Array own = fits_output ? Array() : algebra.allocate(bytes);
    for (std::int64_t line = 0; line < lines_.count(); ++line) {
      const std::int64_t start = lines_.start(line);
      Item* items = fits_output ? reinterpret_cast<Item*>(output_ + start) : own.elements<Item>();
      std::atomic<bool> altered = false;
      for_chunks(lines_.length, pool_, stop_, [&](std::int64_t, std::int64_t first, std::int64_t size) {
        if (load(start, first, first + size, [items](std::int64_t at, Item item) { items[at] = item; })) {
          altered = true;
        }
      });
      parallel_radix_sort<Item>({items, spare.elements<Item>(), items}, lines_.length, pool_, stop_);
      for_chunks(lines_.length, pool_, stop_, [&](std::int64_t, std::int64_t first, std::int64_t size) {
        store(start, first, first + size, [items](std::int64_t at) { return items[at]; });
      });
      if (altered) {
        restore(start);
        throw_if_stopped(stop_);
      }
    }
  }

  /// Each line on one thread.
  void sort_apart() const {
    const std::int64_t length = lines_.length;
    pool_.for_ranges(lines_.count(), length * sort_cost, stop_, [&](std::int64_t begin, std::int64_t end) {
      const Scratch scratch(2, length * sizeof(Item));
      auto* items = reinterpret_cast<Item*>(scratch[0]);
      for (std::int64_t line = begin; line < end && !stop_.stop_requested(); ++line) {
        const std::int64_t start = lines_.start(line);
        const bool altered =
            load(start, 0, length, [items](std::int64_t at, Item item) { items[at] = item; });
        radix_sort<Item>({items, reinterpret_cast<Item*>(scratch[1]), items}, length);
        store(start, 0, length, [items](std::int64_t at) { return items[at]; });
        if (altered) {
          restore(start);
        }
      }
    });
  }

  /// Short lines, one in each lane.
  void sort_abreast() const {
    const SortingNetwork network(lines_.length);
    const std::int64_t cost = lanes * lines_.length * sort_cost / 4;
    pool_.for_ranges(divide_up(lines_.count(), lanes), cost, stop_,
                     [&](std::int64_t begin, std::int64_t end) {
                       const Scratch scratch(1, lines_.length * sizeof(KeyLanes<Key>));
                       for (std::int64_t group = begin; group < end && !stop_.stop_requested(); ++group) {
                         sort_group(network, group * lanes, reinterpret_cast<KeyLanes<Key>*>(scratch[0]));
                       }
                     });
  }

  // Lines are read and written a piece of each at a time, since neighbours may share their cache lines.
  void sort_group(const SortingNetwork& network, std::int64_t first_line, KeyLanes<Key>* keys) const {
    constexpr std::int64_t piece = 128;
    std::array<std::int64_t, lanes> starts{};
    std::array<bool, lanes> altered{};
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      starts[lane] = lines_.start(std::min(first_line + lane, lines_.count() - 1));  // Spare lanes repeat.
    }
    for (std::int64_t first = 0; first < lines_.length; first += piece) {
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        altered[lane] |= load(starts[lane], first, std::min(first + piece, lines_.length),
                              [=](std::int64_t at, Item item) { keys[at][lane] = item.key; });
      }
    }
    network.sort(keys);
    for (std::int64_t first = 0; first < lines_.length; first += piece) {
      for (std::int64_t lane = 0; lane < lanes; ++lane) {
        store(starts[lane], first, std::min(first + piece, lines_.length),
              [=](std::int64_t at) { return Item{keys[at][lane]}; });
      }
    }
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      if (altered[lane]) {
        restore(starts[lane]);
      }
    }
  }

  /// Makes the items of part of the line at `start`. True if the line will need `restore`.
  template <class Put>
  [[nodiscard]] bool load(std::int64_t start, std::int64_t begin, std::int64_t end, Put put) const {
    const Coding coding = coding_;  // Copies, which no store can alias.
    const Element* line = source_ + start;
    const std::int64_t stride = lines_.inner;
    bool altered = false;
    for (std::int64_t at = begin; at < end; ++at) {
      const Element element = line[at * stride];
      if constexpr (gives_positions) {
        put(at, {coding.key(element), static_cast<Key>(at)});
      } else {
        put(at, {coding.key(element)});
        altered |= coding.is_altered(element);
      }
    }
    return altered;
  }

  template <class Get>
  void store(std::int64_t start, std::int64_t begin, std::int64_t end, Get get) const {
    const Coding coding = coding_;
    Result* line = output_ + start;
    const std::int64_t stride = lines_.inner;
    for (std::int64_t at = begin; at < end; ++at) {
      if constexpr (gives_positions) {
        line[at * stride] = static_cast<std::int64_t>(get(at).position);
      } else {
        line[at * stride] = coding.element(get(at).key);
      }
    }
  }

  /// Writes the line's own zeros and NaNs, in their order, over those that came back from keys.
  /// It returns early if stopped.
  void restore([[maybe_unused]] std::int64_t start) const {
    if constexpr (!gives_positions && requires { Coding::nan; }) {
      const Key zero = coding_.key(0);
      const Key nan = coding_.key(Coding::nan);
      std::int64_t next_zero = first_at_least(start, zero);
      std::int64_t next_nan = first_at_least(start, nan);
      for (std::int64_t at = 0; at < lines_.length && !stop_.stop_requested(); ++at) {
        const Element element = source_[start + at * lines_.inner];
        if (const Key key = coding_.key(element); key == zero || key == nan) {
          output_[start + (key == zero ? next_zero++ : next_nan++) * lines_.inner] = element;
        }
      }
    }
  }

  /// In a sorted line of the output.
  [[nodiscard]] std::int64_t first_at_least(std::int64_t start, Key key) const {
    using Position = boost::counting_iterator<std::int64_t>;
    return *std::partition_point(Position(0), Position(lines_.length), [&](std::int64_t at) {
      return coding_.key(output_[start + at * lines_.inner]) < key;
    });
  }

  Coding coding_;
  Lines lines_;
  const Element* source_;
  Result* output_;
  ThreadPool& pool_;
  const std::stop_token& stop_;
};

template <class Visitor>
void visit_coding(DType dtype, const Visitor& visitor) {
  if (dtype == DType::float32) {
    return visitor(FloatCoding<std::uint32_t, float>());
  }
  if (dtype == DType::float64) {
    return visitor(FloatCoding<std::uint64_t, double>());
  }
  if (is_inexact(dtype)) {
    throw std::logic_error("halves and complex numbers are sorted as floats");
  }
  visit_size(dtype, [&]<class Bits>(Bits) {
    if constexpr (std::is_integral_v<Bits>) {
      const Bits is_signed = info(dtype).kind == DTypeKind::signed_integer ? 1 : 0;
      visitor(IntegerCoding<Bits>{static_cast<Bits>(is_signed << (8 * sizeof(Bits) - 1))});
    }
  });
}

}  // namespace

void sort_lines(ArrayAlgebra& algebra, ThreadPool& pool, const Sort& how, const Array& source,
                const Array& output, const std::stop_token& stop) {
  const Lines lines(source.shape(), how.axis);
  const Array dense = algebra.dense(source, stop);
  visit_coding(source.dtype, [&]<class Coding>(Coding coding) {
    using Key = typename Coding::Key;
    const auto sort_as = [&]<class Item>(Item) {
      LineSorter<Coding, Item>(coding, lines, dense, output, pool, stop).sort(algebra);
    };
    if (!how.positions) {
      sort_as(BareKey<Key>());
    } else if (std::in_range<Key>(lines.length)) {
      sort_as(PlacedKey<Key>());
    } else {
      sort_as(PlacedKey<std::uint64_t>());
    }
  });
}

}  // namespace ricci::core::cpu
