#include "eval/builtins/builtin.hpp"

#include <algorithm>

#include "eval/text/text.hpp"

namespace ricci::core {

std::span<const BuiltinTable> builtin_tables() {
  static constexpr auto tables = std::to_array<BuiltinTable>({
      {"elementwise", elementwise_builtins},
      {"creation", creation_builtins},
      {"shape", shape_builtins},
      {"indexing", indexing_builtins},
      {"reductions", reduction_builtins},
      {"sorting", sorting_builtins},
      {"contraction", contraction_builtins},
      {"linalg", linalg_builtins},
      {"algebras", algebra_builtins},
      {"algebras", real_builtins},
      {"random", random_builtins},
      {"networks", network_builtins},
      {"symbols", symbol_builtins},
      {"transforms", transform_builtins},
      {"general", general_builtins},
      {"general", runtime_builtins},
      {"files", file_builtins},
      {"pictures", picture_builtins},
  });
  return tables;
}

Arguments::Arguments(const Builtin& builtin, std::span<const Value> positional,
                     std::span<const Keyword> keywords)
    : keywords_(keywords) {
  const std::string_view name = builtin.name.substr(builtin.name.starts_with('_') ? 1 : 0);  // A method's.
  const Signature& signature = builtin.signature;
  const std::span<const std::string_view> names(signature.names.data(), signature.count);
  const std::size_t named = std::min(positional.size(), signature.positional);
  more_positional_ = positional.subspan(named);
  if (!more_positional_.empty() && !signature.more_positional) {
    fail(ErrorKind::type, "{}({}) takes at most {} positional argument{}, not {}", name, signature.text,
         named, named == 1 ? "" : "s", positional.size());
  }
  for (std::size_t index = 0; index < named; ++index) {
    bound_[index] = &positional[index];
  }
  for (const Keyword& keyword : keywords) {
    const std::size_t index = std::ranges::find(names, keyword.name) - names.begin();
    if (index < names.size()) {
      if (bound_[index] != nullptr) {
        fail(ErrorKind::type, "{}({}) got two values for '{}'", name, signature.text, keyword.name);
      }
      bound_[index] = &keyword.value;
    } else if (!signature.more_keywords) {
      fail(ErrorKind::type, "{}({}) has no keyword '{:.80}'{}", name, signature.text, keyword.name,
           suggestion(keyword.name, names));
    }
  }
  for (std::size_t index = 0; index < signature.required; ++index) {
    if (bound_[index] == nullptr) {
      fail(ErrorKind::type, "{}({}) is missing its argument '{}'", name, signature.text, names[index]);
    }
  }
}

}  // namespace ricci::core
