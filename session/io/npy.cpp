#include "session/io/npy.hpp"

#include <algorithm>
#include <array>
#include <boost/endian/conversion.hpp>

#include "algebra/error.hpp"
#include "session/io/npy_header.hpp"

namespace ricci::core {
namespace {

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = std::size_t{1} << 20;

std::string read_header_part(IByteSource& file, std::size_t count) {
  std::string bytes = file.read_up_to(count);
  if (bytes.size() < count) {
    fail(ErrorKind::file, "it is cut short inside its header");
  }
  return bytes;
}

void read_magic(IByteSource& file) {
  const std::string start = file.read_up_to(magic.size());
  if (start.empty()) {
    fail(ErrorKind::file, "it is empty");
  }
  if (start.starts_with('\x80')) {
    fail(ErrorKind::file, "it is a Python pickle; write it with numpy.save");
  }
  if (start.starts_with("PK\3\4")) {
    fail(ErrorKind::file, "it is a zip archive such as .npz, not an .npy file; write it with numpy.save");
  }
  if (start != magic) {
    fail(ErrorKind::file, "it is not an .npy file: it does not start with NumPy's signature");
  }
}

Layout fortran_layout(const Shape& shape) {
  const Layout transposed = Layout::dense(Shape(shape.rbegin(), shape.rend()));
  return {shape, Strides(transposed.strides.rbegin(), transposed.strides.rend()), 0};
}

}  // namespace

NpyHeader read_npy_header(IByteSource& file) {
  read_magic(file);
  const int version = static_cast<unsigned char>(read_header_part(file, 2).front());
  if (version < 1 || version > 3) {
    fail(ErrorKind::file, "it has .npy version {}, and only 1 to 3 are known", version);
  }
  std::array<unsigned char, 4> length_field{};
  std::ranges::copy(read_header_part(file, version == 1 ? 2 : 4), length_field.begin());
  const std::size_t length = boost::endian::load_little_u32(length_field.data());
  if (length > max_header_bytes) {
    fail(ErrorKind::file, "its header is damaged: it claims a length of {}", format_bytes(length));
  }
  return parse_npy_header(read_header_part(file, length));
}

Array read_npy(IByteSource& file, Allocator& allocator) {
  const NpyHeader header = read_npy_header(file);
  const Array array = read_elements(file, header, allocator);
  return array.with_layout(header.fortran_order ? fortran_layout(header.shape) : array.layout);
}

std::string npy_preamble(const Array& array) {
  constexpr std::size_t data_alignment = 64;
  constexpr std::size_t prefix_bytes = magic.size() + 4;
  std::string header = format_npy_header(array.dtype, array.shape());
  header.append(data_alignment - 1 - (prefix_bytes + header.size()) % data_alignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() & 0xff),
                                       static_cast<char>(header.size() >> 8)};
  return fmt::format("{}{}{}", magic, version_and_length, header);
}

void write_npy(OutputFile& file, const Array& array) {
  file.write(npy_preamble(array));
  file.write(bytes_of(array));
}

}  // namespace ricci::core
