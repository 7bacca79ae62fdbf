#include "eval/help.hpp"

#include "algebra/dtype.hpp"
#include "eval/builtins/builtin.hpp"

namespace ricci::core {
namespace {

std::string usage_of(const Closure& closure) {
  const SyntaxNode& node = *closure.node;
  const std::string_view source = closure.program->source()->text;
  std::string parameters;
  for (const SyntaxNode* parameter : std::span(node.children).first(node.children.size() - 1)) {
    const std::string_view text =
        source.substr(parameter->span.begin, parameter->span.end - parameter->span.begin);
    parameters += parameters.empty() ? "" : ", ";
    // The prelude's way to say that the rest are keywords only.
    parameters += closure.in_prelude && text == "*none" ? "*" : text;
  }
  return fmt::format("{}({})", node.name ? node.name.text() : "function", parameters);
}

Help help_on(const Closure& closure) {
  constexpr std::string_view example_label = "Example: ";
  const std::string_view source = closure.program->source()->text;
  Help help{usage_of(closure)};
  std::size_t end = source.rfind('\n', closure.node->span.begin);
  while (end != std::string_view::npos && end != 0) {
    const std::size_t before = source.rfind('\n', end - 1);
    std::string_view line = source.substr(before + 1, end - before - 1);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.starts_with("# ")) {
      break;
    }
    line.remove_prefix(2);
    if (line.starts_with(example_label) && help.example.empty()) {
      help.example = line.substr(example_label.size());
    } else {
      help.text.insert(0, fmt::format("{}{}", line, help.text.empty() ? "" : "\n"));
    }
    end = before;
  }
  return help;
}

}  // namespace

std::optional<Help> help_on(const Value& function) {
  if (const auto* pointer = function.get_if<const Builtin*>()) {
    const Builtin& builtin = **pointer;
    return Help{fmt::format("{}({})", builtin.name, builtin.signature.text), std::string(builtin.help),
                std::string(builtin.example)};
  }
  if (const auto* closure = function.get_if<ClosurePtr>()) {
    return help_on(**closure);
  }
  if (const auto* dtype = function.get_if<DType>()) {
    return Help{fmt::format("{}(x)", info(*dtype).name), "A dtype. Called, it casts x."};
  }
  return std::nullopt;
}

}  // namespace ricci::core
