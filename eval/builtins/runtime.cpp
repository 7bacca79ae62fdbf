// The built-ins that are about evaluation itself: when and where it runs, and what it costs.
#include <algorithm>

#include "eval/builtins/builtin.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/cycle_collector.hpp"
#include "eval/environment.hpp"
#include "eval/plan/force.hpp"
#include "eval/tensor/settle.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

Value realize_value(Context& context, const Arguments& arguments) {
  realize(context, arguments[0]);
  return arguments[0];
}

Value explain_value(Context& context, const Arguments& arguments) {
  return make_string(context.budget(), explain(context, to_tensor(context, arguments[0])));
}

Value memory(Context& context, const Arguments& /*arguments*/) {
  context.environment().collector().collect();
  release_inputs(context);
  const auto live = static_cast<std::int64_t>(context.budget()->live());
  const auto peak = static_cast<std::int64_t>(context.budget()->peak());
  auto report = std::make_shared<Dict>(context.budget());
  report->set("live", live);
  report->set("peak", peak);
  return report;
}

Value to(Context& context, const Arguments& arguments) {
  const Device device = Device::parse(to_text(arguments[1], "a device"));
  return to_device(context, to_tensor(context, arguments[0]), device);
}

Value devices(Context& context, const Arguments& /*arguments*/) {
  context.expect_wait();
  std::vector<Value> names;
  for (const Device device : context.environment().host().devices()) {
    names.push_back(make_string(context.budget(), device.name()));
  }
  return make_tuple(context.budget(), std::move(names));
}

/// A closure's parameters as written, and the comment lines just above its definition.
std::string help_on(const Closure& closure) {
  const SyntaxNode& node = *closure.node;
  const std::string_view text = closure.program->source()->text;
  std::string parameters;
  for (const SyntaxNode* parameter : std::span(node.children).first(node.children.size() - 1)) {
    parameters += parameters.empty() ? "" : ", ";
    parameters += text.substr(parameter->span.begin, parameter->span.end - parameter->span.begin);
  }
  std::string comment;
  for (std::size_t end = text.rfind('\n', node.span.begin); end != std::string_view::npos && end != 0;) {
    const std::size_t before = text.rfind('\n', end - 1);
    std::string_view line = text.substr(before + 1, end - before);
    line.remove_prefix(line.find_first_not_of(" \t"));
    if (!line.starts_with("# ")) {
      break;
    }
    comment.insert(0, fmt::format("  {}", line.substr(2)));
    end = before;
  }
  return fmt::format("{}({})\n{}", node.name ? node.name.text() : "function", parameters, comment);
}

Value help(Context& context, const Arguments& arguments) {
  const Value& subject = arguments[0];
  IHost& host = context.environment().host();
  if (const auto* builtin = subject.get_if<const Builtin*>()) {
    host.print(fmt::format("{}({})\n  {}\n", (*builtin)->name, (*builtin)->signature.text, (*builtin)->help));
  } else if (const auto* closure = subject.get_if<ClosurePtr>()) {
    host.print(help_on(**closure));
  } else if (const auto* dtype = subject.get_if<DType>()) {
    host.print(fmt::format("{}(x)\n  A dtype. Called, it casts x.\n", info(*dtype).name));
  } else {
    fail(ErrorKind::type, "help takes a function, as in help(sum), not {}", describe(subject));
  }
  return {};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"realize", "x", "Finishes the deferred work in x, a tensor or a tuple or dict of them, and gives x.",
     realize_value},
    {"explain", "x", "The steps that computing x would take, as text.", explain_value},
    {"memory", "", "A dict of the bytes that values hold: live now, and at their peak.", memory},
    {"to", "x, device", "The tensor x on that device.", to},
    {"devices", "", "The names of the devices that can be used.", devices},
    {"help", "f", "Prints what a function takes and does.", help},
});

}  // namespace

std::span<const Builtin> runtime_builtins() {
  return builtins;
}

}  // namespace ricci::core
