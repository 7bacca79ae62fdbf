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

std::string read_up_to(InputFile& file, std::size_t count) {
  std::string bytes(count, '\0');
  bytes.resize(file.read(bytes));
  return bytes;
}

std::string read_header_part(InputFile& file, std::size_t count) {
  std::string bytes = read_up_to(file, count);
  if (bytes.size() < count) {
    fail(ErrorKind::file, "it is cut short inside its header");
  }
  return bytes;
}

void read_magic(InputFile& file) {
  const std::string start = read_up_to(file, magic.size());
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

NpyHeader read_header(InputFile& file) {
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

[[noreturn]] void fail_cut_short(const NpyHeader& header, std::size_t promised, std::size_t found) {
  fail(ErrorKind::file, "it is cut short: its header promises {} of shape {}, {} bytes, but {} follow",
       info(header.dtype).name, to_string(header.shape), promised, found);
}

/// Gives whole elements the form that they have in memory.
void normalise(std::span<char> bytes, const NpyHeader& header) {
  if (header.dtype == DType::bool_) {
    std::ranges::transform(bytes, bytes.begin(), [](char byte) { return static_cast<char>(byte != 0); });
  }
  if (header.swapped_bytes > 1) {
    for (std::size_t start = 0; start < bytes.size(); start += header.swapped_bytes) {
      std::ranges::reverse(bytes.subspan(start, header.swapped_bytes));
    }
  }
}

Layout fortran_layout(const Shape& shape) {
  const Layout transposed = Layout::dense(Shape(shape.rbegin(), shape.rend()));
  return {shape, Strides(transposed.strides.rbegin(), transposed.strides.rend()), 0};
}

}  // namespace

Array read_npy(InputFile& file, Allocator& allocator) {
  constexpr std::size_t elements_per_chunk = std::size_t{1} << 17;
  const NpyHeader header = read_header(file);
  const std::size_t element_size = info(header.dtype).size;
  const std::size_t promised = static_cast<std::size_t>(element_count(header.shape)) * element_size;
  if (const std::size_t found = file.remaining().value_or(promised); found < promised) {
    fail_cut_short(header, promised, found);
  }
  const Array array = allocator.allocate(header.dtype, header.shape);
  for (std::size_t done = 0; done < promised;) {
    const std::span chunk(array.elements<char>() + done,
                          std::min(elements_per_chunk * element_size, promised - done));
    const std::size_t count = file.read(chunk);
    done += count;
    if (count < chunk.size()) {
      fail_cut_short(header, promised, done);
    }
    normalise(chunk, header);
  }
  return array.with_layout(header.fortran_order ? fortran_layout(header.shape) : array.layout);
}

void write_npy(OutputFile& file, const Array& array) {
  constexpr std::size_t data_alignment = 64;
  constexpr std::size_t prefix_bytes = magic.size() + 4;
  std::string header = format_npy_header(array.dtype, array.shape());
  header.append(data_alignment - 1 - (prefix_bytes + header.size()) % data_alignment, ' ');
  header += '\n';
  const std::string version_and_length{1, 0, static_cast<char>(header.size() & 0xff),
                                       static_cast<char>(header.size() >> 8)};
  file.write(fmt::format("{}{}{}", magic, version_and_length, header));
  file.write({array.elements<char>(), array.bytes()});
}

}  // namespace ricci::core
