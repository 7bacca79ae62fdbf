#include "session/io/npy_header.hpp"

#include <bit>
#include <charconv>
#include <set>

#include "algebra/error.hpp"
#include "session/io/text.hpp"

namespace ricci::core {
namespace {

constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char foreign_order = native_order == '<' ? '>' : '<';

struct NumpyKind {
  char letter;
  std::string_view stem;
  std::size_t parts;  ///< The numbers in one element.
};

constexpr std::array<NumpyKind, 5> numpy_kinds{
    {{'b', "bool", 1}, {'i', "int", 1}, {'u', "uint", 1}, {'f', "float", 1}, {'c', "complex", 2}}};

/// Dtypes are matched by this name, since kind and size alone would take bfloat16 for float16.
std::string numpy_name(const NumpyKind& kind, std::size_t size) {
  return kind.letter == 'b' && size == 1 ? std::string(kind.stem) : fmt::format("{}{}", kind.stem, 8 * size);
}

[[noreturn]] void refuse_elements(std::string_view what) {
  std::string known;
  for (const DTypeInfo& dtype : dtype_table) {
    if (dtype.name != info(DType::bfloat16).name) {
      known += fmt::format("{}{}", known.empty() ? "" : ", ", dtype.name);
    }
  }
  fail(ErrorKind::file, "it holds {}; save it as one of {}", what, known);
}

/// Reads a type string such as `<f8`.
void parse_type(std::string_view type, NpyHeader& header) {
  const std::string_view code = type.substr(std::min(type.find_first_not_of("<>|="), type.size()));
  if (code.starts_with('O')) {
    refuse_elements("pickled Python objects");
  }
  const auto* kind = std::ranges::find(numpy_kinds, code.empty() ? ' ' : code.front(), &NumpyKind::letter);
  std::uint8_t size = 0;
  if (kind == numpy_kinds.end() || std::from_chars(code.data() + 1, code.end(), size).ptr != code.end()) {
    refuse_elements(fmt::format("elements of type {}, which are not numbers", quote(type)));
  }
  const std::string name = numpy_name(*kind, size);
  const std::optional<DType> dtype = dtype_named(name);
  if (!dtype) {
    refuse_elements(fmt::format("{}, a dtype that Ricci lacks", name));
  }
  header.dtype = *dtype;
  header.swapped_bytes = type.front() == foreign_order ? size / kind->parts : 1;
}

class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    parse_list("{", "}", [&] {
      const std::string_view key = parse_string();
      expect(":");
      parse_entry(key, header);
      keys.insert(key);
    });
    if (keys.size() != 3) {
      fail(ErrorKind::file, "its header is damaged: it lacks one of descr, fortran_order and shape");
    }
    return header;
  }

 private:
  void parse_entry(std::string_view key, NpyHeader& header) {
    if (key == "descr") {
      if (accept("[")) {
        refuse_elements("records with named fields");
      }
      parse_type(parse_string(), header);
    } else if (key == "fortran_order") {
      header.fortran_order = accept("True");
      if (!header.fortran_order) {
        expect("False");
      }
    } else if (key == "shape") {
      header.shape.clear();
      parse_list("(", ")", [&] { header.shape.push_back(parse_extent()); });
    } else {
      fail(ErrorKind::file, "its header has the unknown key {}", quote(key));
    }
  }

  template <class ParseItem>
  void parse_list(std::string_view open, std::string_view close, ParseItem parse_item) {
    expect(open);
    while (!accept(close)) {
      parse_item();
      if (!accept(",")) {
        expect(close);
        return;
      }
    }
  }

  std::string_view parse_string() {
    const std::string_view mark = accept("\"") ? "\"" : "'";
    if (mark == "'") {
      expect(mark);
    }
    const std::string_view content = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(content.size());
    expect(mark);
    return content;
  }

  std::int64_t parse_extent() {
    std::int64_t extent = 0;
    skip_space();
    const auto [end, error] = std::from_chars(rest_.data(), rest_.end(), extent);
    if (error != std::errc{}) {
      fail_here();
    }
    rest_ = {end, rest_.end()};
    accept("L");  // Python 2 wrote long integers so.
    return extent;
  }

  void skip_space() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  bool accept(std::string_view token) {
    skip_space();
    return consume(rest_, token);
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      fail_here();
    }
  }

  [[noreturn]] void fail_here() const {
    fail(ErrorKind::file, "its header is damaged at {}", rest_.empty() ? "its end" : quote(rest_));
  }

  std::string_view rest_;
};

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header = HeaderParser(text).parse();
  check_stored_shape(header.shape);
  return header;
}

std::string format_npy_header(DType dtype, const Shape& shape) {
  const DTypeInfo& element = info(dtype);
  for (const NumpyKind& kind : numpy_kinds) {
    if (numpy_name(kind, element.size) == element.name) {
      return fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                         element.size == 1 ? '|' : native_order, kind.letter, element.size, to_string(shape));
    }
  }
  fail(ErrorKind::file, "NumPy's formats have no {}; cast it to float32, or save a dict as .safetensors",
       element.name);
}

}  // namespace ricci::core
