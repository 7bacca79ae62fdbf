#include "session/io/files.hpp"

#include <algorithm>
#include <array>

#include "algebra/error.hpp"
#include "session/io/file.hpp"
#include "session/io/npy.hpp"
#include "session/io/table.hpp"
#include "session/io/text.hpp"

namespace ricci::core {
namespace {

struct Format {
  std::string_view extension;
  Array (*read)(InputFile&, const TableOptions&, Allocator&, const std::stop_token&);
  void (*write)(OutputFile&, const Array&);
};

Array read_npy_without_options(InputFile& file, const TableOptions& options, Allocator& allocator,
                               const std::stop_token& /*stop*/) {
  if (options.delimiter || options.decimal || options.skip_rows) {
    fail(ErrorKind::type, "delimiter=, decimal= and skiprows= are for text tables only");
  }
  return read_npy(file, allocator);
}

template <char delimiter>
void write_delimited(OutputFile& file, const Array& array) {
  write_table(file, array, delimiter);
}

constexpr std::array<Format, 4> formats{{
    {".npy", read_npy_without_options, write_npy},
    {".csv", read_table, write_delimited<','>},
    {".tsv", read_table, write_delimited<'\t'>},
    {".txt", read_table, write_delimited<' '>},
}};

const Format& format_of(const std::filesystem::path& path) {
  const std::string extension = path.extension().string();
  std::string known;
  for (const Format& format : formats) {
    if (equal_ignoring_case(extension, format.extension)) {
      return format;
    }
    known += fmt::format("{}{}", known.empty() ? "" : ", ", format.extension);
  }
  fail(ErrorKind::file, "its extension names no known format; use one of {}", known);
}

/// Runs `action`, and puts the file's name in front of the cause of any failure.
template <class Action>
auto naming_the_file(std::string_view verb, const std::filesystem::path& path, Action action) {
  constexpr std::size_t longest_name_shown = 1024;
  try {
    if (path.native().find('\0') != std::string::npos) {
      fail(ErrorKind::file, "a file's name cannot hold a zero byte");
    }
    return action();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail(error.kind(), "cannot {} {}: {}", verb, quote(path.native(), longest_name_shown), error.what());
  }
}

}  // namespace

Array load_array(const std::filesystem::path& path, const TableOptions& options, Allocator& allocator,
                 const std::stop_token& stop) {
  return naming_the_file("load", path, [&] {
    const Format& format = format_of(path);
    InputFile file(path, stop);
    return format.read(file, options, allocator, stop);
  });
}

void save_array(const std::filesystem::path& path, const Array& array, const std::stop_token& stop) {
  naming_the_file("save", path, [&] {
    const Format& format = format_of(path);
    OutputFile file(path, stop);
    format.write(file, array);
    file.commit();
  });
}

std::string read_text(const std::filesystem::path& path, std::size_t max_bytes) {
  return naming_the_file("read", path, [&] {
    Charge charge(std::make_shared<MemoryBudget>(), 0);
    return InputFile(path, {}).read_rest(max_bytes, charge);
  });
}

}  // namespace ricci::core
