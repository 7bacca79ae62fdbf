#include "session/io/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "session/io/elements.hpp"
#include "session/io/npy.hpp"
#include "session/io/npz.hpp"
#include "session/io/png.hpp"
#include "session/io/safetensors.hpp"
#include "session/io/table.hpp"

namespace ricci::core {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view extension;
  Contents (*read)(InputFile&, const TableOptions&, Allocator&);
  void (*write_tensor)(OutputFile&, const Array&);  ///< Null if it holds none.
  void (*write_dict)(OutputFile&, const Entries&);  ///< Likewise.
  std::optional<char> delimiter;                    ///< Of a text table.
};

template <auto read>
Contents read_binary(InputFile& file, const TableOptions& options, Allocator& allocator) {
  if (options.delimiter || options.decimal || options.skip_rows) {
    fail(ErrorKind::type, "delimiter=, decimal= and skiprows= are for text tables only");
  }
  return read(file, allocator);
}

template <char delimiter>
constexpr Format text_format(std::string_view extension) {
  return {extension,
          [](InputFile& file, const TableOptions& options, Allocator& allocator) -> Contents {
            return read_matrix(file, options, allocator);
          },
          [](OutputFile& file, const Array& array) { write_matrix(file, array, delimiter); },
          [](OutputFile& file, const Entries& columns) { write_columns(file, columns, delimiter); },
          delimiter};
}

constexpr auto formats = std::to_array<Format>({
    {".npy", read_binary<read_npy>, write_npy, nullptr},
    {".npz", read_binary<read_npz>, nullptr, write_npz},
    {".safetensors", read_binary<read_safetensors>, nullptr, write_safetensors},
    {".png", read_binary<read_png>, write_png, nullptr},
    text_format<','>(".csv"),
    text_format<'\t'>(".tsv"),
    text_format<' '>(".txt"),
});

const Format* find_format(const fs::path& path) {
  const std::string extension = path.extension().string();
  const auto* found = std::ranges::find_if(
      formats, [&](const Format& format) { return equal_ignoring_case(extension, format.extension); });
  return found != formats.end() ? found : nullptr;
}

const Format& format_of(const fs::path& path) {
  if (const Format* format = find_format(path)) {
    return *format;
  }
  std::string known;
  for (const Format& format : formats) {
    known += fmt::format("{}{}", known.empty() ? "" : ", ", format.extension);
  }
  fail(ErrorKind::file, "its extension names no known format; use one of {}", known);
}

/// Puts the extent that uses up the file in place of a -1.
Shape complete_shape(const RawLayout& layout, std::optional<std::size_t> bytes) {
  Shape shape = layout.shape;
  const auto open = std::find(shape.begin(), shape.end(), -1);
  if (open == shape.end()) {
    return shape;
  }
  *open = 1;
  const std::size_t step = StoredElements{layout.dtype, shape}.bytes();
  if (!bytes) {
    fail(ErrorKind::file, "its length is not known, so the shape cannot hold a -1");
  }
  if (step == 0 || *bytes % step != 0) {
    fail(ErrorKind::file, "its {} bytes do not fill {} of shape {}", *bytes, info(layout.dtype).name,
         to_string(layout.shape));
  }
  *open = static_cast<std::int64_t>(*bytes / step);
  return shape;
}

}  // namespace

Contents load_file(const fs::path& path, const TableOptions& options, Allocator& allocator,
                   const std::stop_token& stop) {
  return naming_the_file("load", path, [&] {
    const Format& format = format_of(path);
    InputFile file(path, stop);
    return format.read(file, options, allocator);
  });
}

void save_file(const fs::path& path, const Contents& contents, const std::stop_token& stop) {
  naming_the_file("save", path, [&] {
    const Format& format = format_of(path);
    const auto* tensor = std::get_if<Array>(&contents);
    if (tensor != nullptr && format.write_tensor == nullptr) {
      fail(ErrorKind::type, "{} holds a dict of tensors; save dict(x=x), or use .npy", format.extension);
    }
    if (tensor == nullptr && format.write_dict == nullptr) {
      fail(ErrorKind::type, "{} holds one tensor, not a dict; use .npz or .safetensors", format.extension);
    }
    OutputFile file(path, stop);
    if (tensor != nullptr) {
      format.write_tensor(file, *tensor);
    } else {
      format.write_dict(file, std::get<Entries>(contents));
    }
    file.commit();
  });
}

void check_savable(const fs::path& path) {
  naming_the_file("save", path, [&] {
    format_of(path);
    if (access((path.parent_path() / ".").c_str(), F_OK) != 0) {
      fail_with_errno();
    }
    if (std::error_code absent; fs::is_directory(path, absent)) {
      fail(ErrorKind::file, "is a directory");
    }
  });
}

bool names_text_table(const fs::path& path) {
  const Format* format = find_format(path);
  return format != nullptr && format->delimiter.has_value();
}

Entries load_columns(const fs::path& path, const TableOptions& options, Allocator& allocator,
                     const std::stop_token& stop) {
  return naming_the_file("load", path, [&] {
    const Format* format = find_format(path);
    if (format != nullptr && !format->delimiter) {
      fail(ErrorKind::file, "load_table reads text; use load for {} files", format->extension);
    }
    InputFile file(path, stop);
    const bool blanks_are_likely = format == nullptr || format->delimiter == ' ';
    return read_columns(file, options, blanks_are_likely, allocator);
  });
}

Array load_raw_file(const fs::path& path, const RawLayout& layout, Allocator& allocator,
                    const std::stop_token& stop) {
  return naming_the_file("load", path, [&] {
    InputFile file(path, stop);
    if (const std::size_t size = file.remaining().value_or(layout.offset); size < layout.offset) {
      fail(ErrorKind::file, "offset {} is past its end: it has {} bytes", layout.offset, size);
    }
    file.seek(layout.offset);
    return read_elements(file, {layout.dtype, complete_shape(layout, file.remaining())}, allocator);
  });
}

void save_raw_file(const fs::path& path, const Array& array, const std::stop_token& stop) {
  save_bytes(path, bytes_of(array), stop);
}

void save_bytes(const fs::path& path, std::string_view bytes, const std::stop_token& stop) {
  naming_the_file("save", path, [&] {
    OutputFile file(path, stop);
    file.write(bytes);
    file.commit();
  });
}

std::string read_text(const fs::path& path, std::size_t max_bytes) {
  return naming_the_file("read", path, [&] {
    const auto allocator = Allocator::for_host(std::make_shared<MemoryBudget>());
    return std::string(InputFile(path, {}).read_rest(*allocator, max_bytes).text);
  });
}

}  // namespace ricci::core
