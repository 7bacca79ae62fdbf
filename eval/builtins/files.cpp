#include "eval/files.hpp"
#include "eval/builtins/builtin.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

std::filesystem::path to_path(const Value& value) {
  const std::string& text = to_text(value, "a path");
  if (text.find('\0') != std::string::npos) {
    fail(ErrorKind::value, "a path cannot hold a null character");
  }
  return text;
}

std::optional<char> optional_character(const Value& value, std::string_view what) {
  if (value.is<None>()) {
    return std::nullopt;
  }
  const std::string& text = to_text(value, what);
  if (text.size() != 1) {
    fail(ErrorKind::value, "{} must be one ASCII character, not '{:.20}'", what, text);
  }
  return text.front();
}

Value load(Context& context, const Arguments& arguments) {
  TableOptions options{optional_character(arguments[1], "delimiter"),
                       optional_character(arguments[2], "decimal")};
  if (arguments.has(3)) {
    const std::int64_t rows = to_integer(context, arguments[3], "skiprows");
    if (rows < 0) {
      fail(ErrorKind::value, "skiprows cannot be negative");
    }
    options.skip_rows = rows;
  }
  context.expect_wait();
  Environment& environment = context.environment();
  return from_host(context, environment.host().files().load(to_path(arguments[0]), options, context.stop()),
                   environment.default_device());
}

Value save(Context& context, const Arguments& arguments) {
  const std::filesystem::path path = to_path(arguments[0]);
  context.expect_wait();
  context.environment().host().files().save(path, to_host(context, to_tensor(context, arguments[1])),
                                            context.stop());
  return {};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"load", "path, *, delimiter=None, decimal=None, skiprows=None",
     "The tensor in an .npy file, or the float64 matrix in a .csv, .tsv or .txt table.", load},
    {"save", "path, value",
     "Writes a tensor as .npy, .csv, .tsv or .txt. If it fails, the old file is whole.", save},
});

}  // namespace

std::span<const Builtin> file_builtins() {
  return builtins;
}

}  // namespace ricci::core
