// The built-ins that are about evaluation itself: when and where it runs, and what it costs.
#include <sstream>

#include "eval/builtins/builtin.hpp"
#include "eval/calculus/levels.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/cycle_collector.hpp"
#include "eval/environment.hpp"
#include "eval/help.hpp"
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
  return make_string(context.budget(), explain(context, untraced(context, to_tensor(context, arguments[0]))));
}

Value memory(Context& context, const Arguments& /*arguments*/) {
  context.expect_effect();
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

Value help(Context& context, const Arguments& arguments) {
  std::optional<Help> help = help_on(arguments[0]);
  if (!help) {
    fail(ErrorKind::type, "help takes a function, as in help(sum), not {}", describe(arguments[0]));
  }
  std::string text = help->usage + '\n';
  std::istringstream lines(help->text);
  for (std::string line; std::getline(lines, line);) {
    text += fmt::format("  {}\n", line);
  }
  if (!help->example.empty()) {
    text += fmt::format("  Example: {}\n", help->example);
  }
  context.expect_effect();
  context.environment().print(text);
  return {};
}

constexpr auto builtins = std::to_array<Builtin>({
    {"realize", "x", "Finishes the deferred work in x, a tensor or a tuple or dict of them, and gives x.",
     realize_value, "realize(arange(3) * 2)  # [0, 2, 4]"},
    {"explain", "x",
     "The steps that computing x would take, as text: kernels, the order of products, and bytes.",
     explain_value, "print(explain(sum(sin(arange(9.0))^2)))"},
    {"memory", "", "A dict of the bytes that values hold: live now, and at their peak.", memory,
     "memory().live <= memory().peak  # True"},
    {"to", "x, device", "The tensor x on that device.", to, R"(to([1, 2], "cpu").device  # "cpu")"},
    {"devices", "", "The names of the devices that can be used.", devices, R"(devices()[0]  # "cpu")"},
    {"help", "f", "Prints what a function takes and does.", help, "help(sum)"},
});

}  // namespace

std::span<const Builtin> runtime_builtins() {
  return builtins;
}

}  // namespace ricci::core
