#include "session/io/png.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <csetjmp>
#include <exception>
#include <functional>

#include "algebra/error.hpp"
#include "algebra/shared_library.hpp"
#include "session/io/elements.hpp"

namespace ricci::core {
namespace {

/// libpng's own default, which other programs share. It also bounds the work between looks at the stop token.
constexpr std::int64_t longest_side = 1'000'000;

constexpr std::string_view signature = "\x89PNG\r\n\x1a\n";

void require_short_sides(std::int64_t width, std::int64_t height) {
  if (std::max(height, width) > longest_side) {
    fail(ErrorKind::limit, "it has {} by {} pixels, past the limit of {} a side", width, height,
         longest_side);
  }
}

struct LibPng {
  SharedLibrary library{RICCI_LIBPNG, ".png files need libpng"};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare.
#define RICCI_BIND(name) decltype(&png_##name) name = library.function<decltype(&png_##name)>("png_" #name)
  RICCI_BIND(create_info_struct);
  RICCI_BIND(create_read_struct);
  RICCI_BIND(create_write_struct);
  RICCI_BIND(destroy_read_struct);
  RICCI_BIND(destroy_write_struct);
  RICCI_BIND(get_bit_depth);
  RICCI_BIND(get_channels);
  RICCI_BIND(get_color_type);
  RICCI_BIND(get_error_ptr);
  RICCI_BIND(get_image_height);
  RICCI_BIND(get_image_width);
  RICCI_BIND(get_io_ptr);
  RICCI_BIND(get_rowbytes);
  RICCI_BIND(read_end);
  RICCI_BIND(read_info);
  RICCI_BIND(read_row);
  RICCI_BIND(read_update_info);
  RICCI_BIND(set_benign_errors);
  RICCI_BIND(set_crc_action);
  RICCI_BIND(set_expand_gray_1_2_4_to_8);
  RICCI_BIND(set_IHDR);
  RICCI_BIND(set_interlace_handling);
  RICCI_BIND(set_keep_unknown_chunks);
  RICCI_BIND(set_palette_to_rgb);
  RICCI_BIND(set_read_fn);
  RICCI_BIND(set_sig_bytes);
  RICCI_BIND(set_swap);
  RICCI_BIND(set_user_limits);
  RICCI_BIND(set_write_fn);
  RICCI_BIND(write_end);
  RICCI_BIND(write_info);
  RICCI_BIND(write_row);
#undef RICCI_BIND
};

const LibPng& libpng() {
  static const LibPng functions;
  return functions;
}

/// libpng's state for one image. Turns its errors, which must not return, into exceptions.
class Codec {
 public:
  enum class Role : std::uint8_t { reader, writer };

  explicit Codec(Role role) : role_(role) {
    const auto create = role == Role::reader ? libpng().create_read_struct : libpng().create_write_struct;
    png_ = create(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    info_ = libpng().create_info_struct(png_);
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;

  ~Codec() {
    if (role_ == Role::reader) {
      libpng().destroy_read_struct(&png_, &info_, nullptr);
    } else {
      libpng().destroy_write_struct(&png_, &info_);
    }
  }

  /// Runs `calls(png, info)`. An error jumps out of it, so it must own nothing that has a destructor.
  template <class Calls>
  void run(const Calls& calls) {
    if (info_ == nullptr) {
      throw std::bad_alloc();
    }
    if (setjmp(escape_) != 0) {
      std::rethrow_exception(failure_);
    }
    calls(png_, info_);
  }

  /// For callbacks: carries an exception of `action` past libpng's frames.
  template <class Action>
  static void call_back(png_structp png, const Action& action) {
    auto& codec = *static_cast<Codec*>(libpng().get_error_ptr(png));
    try {
      action();
      return;
    } catch (...) {
      codec.failure_ = std::current_exception();
    }
    std::longjmp(codec.escape_, 1);
  }

 private:
  static void on_error(png_structp png, png_const_charp message) {
    call_back(png, [&] { fail(ErrorKind::file, "it is damaged: {}", message); });
  }

  Role role_;
  png_structp png_ = nullptr;
  png_infop info_ = nullptr;
  std::jmp_buf escape_{};
  std::exception_ptr failure_;
};

void read_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  Codec::call_back(png, [&] {
    auto& file = *static_cast<InputFile*>(libpng().get_io_ptr(png));
    if (file.read({reinterpret_cast<char*>(bytes), count}) < count) {
      fail(ErrorKind::file, "it is cut short");
    }
  });
}

using Sink = std::function<void(std::string_view)>;

void write_bytes(png_structp png, png_bytep bytes, std::size_t count) {
  Codec::call_back(png, [&] {
    (*static_cast<Sink*>(libpng().get_io_ptr(png)))({reinterpret_cast<const char*>(bytes), count});
  });
}

void read_header(png_structp png, png_infop info, InputFile& file) {
  const LibPng& lib = libpng();
  lib.set_read_fn(png, &file, read_bytes);
  lib.set_sig_bytes(png, signature.size());
  // The sides are checked below, with a better message.
  lib.set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  lib.set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
  lib.set_benign_errors(png, 0);
  lib.set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Texts and profiles stay deflated.
  lib.read_info(png, info);
  const std::size_t height = lib.get_image_height(png, info);
  const std::size_t width = lib.get_image_width(png, info);
  const std::optional<std::size_t> found = file.remaining();
  if (found && lib.get_rowbytes(png, info) > *found * max_inflation / height) {
    fail(ErrorKind::file, "it is cut short: its header claims {} by {} pixels, which {} bytes cannot hold",
         width, height, *found);
  }
  require_short_sides(width, height);
}

/// Asks for one whole sample of each channel in the machine's byte order, and gives the number of passes.
int expand_samples(png_structp png, png_infop info) {
  const LibPng& lib = libpng();
  if (lib.get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
    lib.set_palette_to_rgb(png);
  } else if (lib.get_bit_depth(png, info) < 8) {
    lib.set_expand_gray_1_2_4_to_8(png);
  }
  lib.set_swap(png);
  const int passes = lib.set_interlace_handling(png);
  lib.read_update_info(png, info);
  return passes;
}

Array allocate_image(png_structp png, png_infop info, Allocator& allocator) {
  const LibPng& lib = libpng();
  Shape shape{lib.get_image_height(png, info), lib.get_image_width(png, info)};
  if (const int channels = lib.get_channels(png, info); channels > 1) {
    shape.push_back(channels);
  }
  return allocator.allocate(lib.get_bit_depth(png, info) == 16 ? DType::uint16 : DType::uint8, shape);
}

template <class Transfer>
void for_each_row(const Array& image, const std::stop_token& stop, const Transfer& transfer) {
  const auto height = static_cast<std::size_t>(image.shape()[0]);
  const std::size_t row_bytes = image.bytes() / height;
  for (std::size_t row = 0; row < height; ++row) {
    throw_if_stopped(stop);
    transfer(image.elements<png_byte>() + row * row_bytes);
  }
}

int colour_type_of(const Array& image) {
  constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                             PNG_COLOR_TYPE_RGBA};
  if (image.dtype != DType::uint8 && image.dtype != DType::uint16) {
    fail(ErrorKind::type,
         "a PNG holds uint8 or uint16, not {}; scale and cast it, as in uint8(round(255 * x))",
         info(image.dtype).name);
  }
  const Shape& shape = image.shape();
  const std::int64_t channels = shape.size() == 3 ? shape[2] : 1;
  if (shape.size() < 2 || shape.size() > 3 || image.size() == 0 || channels > std::ssize(types)) {
    fail(ErrorKind::shape, "a PNG is (H, W) or (H, W, C), not empty and with 1 to 4 channels, not {}",
         to_string(shape));
  }
  require_short_sides(shape[1], shape[0]);
  return types.at(channels - 1);
}

void encode(const Array& array, const std::stop_token& stop, Sink sink) {
  const int colour_type = colour_type_of(array);
  Codec(Codec::Role::writer).run([&](png_structp png, png_infop info) {
    const LibPng& lib = libpng();
    lib.set_write_fn(png, &sink, write_bytes, [](png_structp) {});
    lib.set_IHDR(png, info, static_cast<png_uint_32>(array.shape()[1]),
                 static_cast<png_uint_32>(array.shape()[0]), array.dtype == DType::uint16 ? 16 : 8,
                 colour_type, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    lib.write_info(png, info);
    lib.set_swap(png);
    for_each_row(array, stop, [&](png_bytep row) { lib.write_row(png, row); });
    lib.write_end(png, nullptr);
  });
}

}  // namespace

Array read_png(InputFile& file, Allocator& allocator) {
  if (const std::string start = file.read_up_to(signature.size()); start != signature) {
    fail(ErrorKind::file, "{}",
         start.empty() ? "it is empty" : "it does not start with the signature of a PNG");
  }
  Array image;
  Codec(Codec::Role::reader).run([&](png_structp png, png_infop info) {
    read_header(png, info, file);
    const int passes = expand_samples(png, info);
    image = allocate_image(png, info, allocator);
    for (int pass = 0; pass < passes; ++pass) {
      for_each_row(image, file.stop(), [&](png_bytep row) { libpng().read_row(png, row, nullptr); });
    }
    libpng().read_end(png, nullptr);
  });
  return image;
}

void write_png(OutputFile& file, const Array& array) {
  encode(array, file.stop(), [&](std::string_view bytes) { file.write(bytes); });
}

std::string encode_png(const Array& array, const std::stop_token& stop) {
  std::string png;
  encode(array, stop, [&](std::string_view bytes) { png += bytes; });
  return png;
}

}  // namespace ricci::core
