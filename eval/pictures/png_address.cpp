#include "eval/pictures/png_address.hpp"

#include <boost/beast/zlib/deflate_stream.hpp>
#include <boost/crc.hpp>

namespace ricci::core::pictures {
namespace {

namespace zlib = boost::beast::zlib;
using namespace std::string_literals;

std::string big_endian(std::size_t number) {
  return {static_cast<char>(number >> 24), static_cast<char>(number >> 16), static_cast<char>(number >> 8),
          static_cast<char>(number)};
}

std::string chunk(std::string_view type, const std::string& data) {
  const std::string body = std::string(type) + data;
  boost::crc_32_type check;
  check.process_bytes(body.data(), body.size());
  return big_endian(data.size()) + body + big_endian(check.checksum());
}

std::uint32_t adler32(std::string_view bytes) {
  constexpr std::uint32_t modulus = 65'521;
  std::uint32_t sum = 1;
  std::uint32_t sum_of_sums = 0;
  for (const char byte : bytes) {
    sum = (sum + static_cast<std::uint8_t>(byte)) % modulus;
    sum_of_sums = (sum_of_sums + sum) % modulus;
  }
  return sum_of_sums << 16 | sum;
}

/// In zlib's format.
std::string compressed(const Context& context, std::string_view bytes) {
  constexpr std::size_t bytes_between_polls = 1 << 16;
  zlib::deflate_stream stream;
  std::string packed(zlib::deflate_upper_bound(bytes.size()), '\0');
  zlib::z_params buffers;
  buffers.next_out = packed.data();
  buffers.avail_out = packed.size();
  for (std::string_view rest = bytes; !rest.empty();) {
    context.poll();
    buffers.next_in = rest.data();
    buffers.avail_in = std::min(rest.size(), bytes_between_polls);
    rest.remove_prefix(buffers.avail_in);
    boost::system::error_code error;
    stream.write(buffers, rest.empty() ? zlib::Flush::finish : zlib::Flush::none, error);
    if (error && error != zlib::error::end_of_stream) {
      fail(ErrorKind::value, "cannot compress the image: {}", error.message());
    }
  }
  packed.resize(buffers.total_out);
  return "\x78\x9c" + packed + big_endian(adler32(bytes));
}

std::string scanlines(const Samples& samples) {
  std::string bytes;
  for (int y = 0; y < samples.size.height; ++y) {
    bytes += '\0';  // No filter.
    for (int x = 0; x < samples.size.width; ++x) {
      const Colour colour = samples.at(x, y).colour;
      for (const std::uint8_t channel : {colour.red, colour.green, colour.blue, colour.alpha}) {
        bytes += static_cast<char>(channel);
      }
    }
  }
  return bytes;
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (std::size_t index = 0; index < group.size(); ++index) {
      bits |= static_cast<std::uint8_t>(group[index]) << (16 - 8 * index);
    }
    for (std::size_t index = 0; index < 4; ++index) {
      text += index <= group.size() ? digits[bits >> (18 - 6 * index) & 0x3f] : '=';
    }
  }
  return text;
}

}  // namespace

void write_png_address(StringBuilder& out, const Samples& samples) {
  constexpr std::size_t copies = 4;
  const Charge charge(out.context().budget(), copies * samples.items.size() * sizeof(Colour));
  const std::string eight_bit_rgba = "\x08\x06\0\0\0"s;
  const std::string header =
      big_endian(samples.size.width) + big_endian(samples.size.height) + eight_bit_rgba;
  out.append("data:image/png;base64,");
  out.append(base64("\x89PNG\r\n\x1a\n" + chunk("IHDR", header) +
                    chunk("IDAT", compressed(out.context(), scanlines(samples))) + chunk("IEND", "")));
}

}  // namespace ricci::core::pictures
