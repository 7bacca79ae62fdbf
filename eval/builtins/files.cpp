#include "eval/files.hpp"
#include "eval/builtins/builtin.hpp"
#include "eval/builtins/parameters.hpp"
#include "eval/convert.hpp"
#include "eval/environment.hpp"

namespace ricci::core {
namespace {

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

std::optional<std::size_t> optional_count(Context& context, const Value& value, std::string_view what) {
  if (value.is<None>()) {
    return std::nullopt;
  }
  const std::int64_t count = to_integer(context, value, what);
  if (count < 0) {
    fail(ErrorKind::value, "{} cannot be negative", what);
  }
  return count;
}

TableOptions table_options(Context& context, const Arguments& arguments) {
  return {optional_character(arguments[1], "delimiter"), optional_character(arguments[2], "decimal"),
          optional_count(context, arguments[3], "skiprows")};
}

IFiles& files_of(Context& context) {
  context.expect_wait();
  context.expect_effect();
  return context.environment().files();
}

Value load(Context& context, const Arguments& arguments) {
  return files_of(context).load(context, to_path(arguments[0]), table_options(context, arguments));
}

Value load_table(Context& context, const Arguments& arguments) {
  return files_of(context).load_table(context, to_path(arguments[0]), table_options(context, arguments));
}

Value load_raw(Context& context, const Arguments& arguments) {
  const RawLayout layout{to_dtype(arguments[1], "dtype"), to_integers(context, arguments[2], "an extent"),
                         optional_count(context, arguments[3], "offset").value_or(0)};
  return files_of(context).load_raw(context, to_path(arguments[0]), layout);
}

Value save(Context& context, const Arguments& arguments) {
  files_of(context).save(context, to_path(arguments[0]), arguments[1]);
  return {};
}

Value save_raw(Context& context, const Arguments& arguments) {
  files_of(context).save_raw(context, to_path(arguments[0]), arguments[1]);
  return {};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"load", "path, *, delimiter=None, decimal=None, skiprows=None",
     "The tensor in an .npy or .png file, the dict in an .npz or .safetensors file, or the float64 matrix in "
     "a .csv, .tsv or .txt table.",
     load, R"(save("x.npy", [1, 2]); load("x.npy")  # [1, 2])"},
    {"load_table", "path, *, delimiter=None, decimal=None, skiprows=None",
     "A dict of a text table's columns by header name: each is int64, float64 or a tuple of strings.",
     load_table, R"(save("t.csv", dict(name=("a", "b"), n=[3, 4])); load_table("t.csv").n  # [3, 4])"},
    {"load_raw", "path, dtype, shape, offset=0",
     "The tensor whose little-endian elements start at that byte of a file. One extent may be -1.", load_raw,
     R"(save_raw("x.bin", int16([1, 2, 3])); load_raw("x.bin", int16, 2, offset=2)  # [2, 3])"},
    {"save", "path, value",
     "Writes a tensor as .npy or .png, a dict as .npz or .safetensors, or either as .csv, .tsv or .txt. "
     "If it fails, the old file is whole.",
     save, R"(save("p.npz", dict(layer=dict(w=[1, 2]))); load("p.npz")["layer.w"]  # [1, 2])"},
    {"save_raw", "path, x", "Writes the elements of a tensor alone, little-endian and in C order.", save_raw,
     R"(save_raw("x.bin", uint16(258)); load_raw("x.bin", uint8, -1)  # [2, 1])"},
});

}  // namespace

std::span<const Builtin> file_builtins() {
  return builtins;
}

}  // namespace ricci::core
