// ricci._core, which the package's own classes wrap. _core.pyi describes it.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <ricci/detail/front_ends.hpp>
#include <ricci/detail/split.hpp>

#include "python/binding/conversion.hpp"
#include "python/binding/interruption.hpp"

namespace ricci::python {
namespace {

using namespace nb::literals;
using detail::Split;

nb::object decoded(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* cancelled =
        dynamic_cast<const DeadlineExceeded*>(&error) != nullptr ? "DeadlineExceeded" : "Cancelled";
    const nb::object type = nb::module_::import_("ricci._errors")
                                .attr(error.kind() == Error::Kind::cancelled ? cancelled : "Error");
    const Position* place = error.position();
    const nb::object raised =
        type(decoded(error.report()), detail::name_of(error.kind()), decoded(error.what()),
             place != nullptr ? std::optional(place->line) : std::nullopt,
             place != nullptr ? std::optional(place->column) : std::nullopt);
    PyErr_SetObject(type.ptr(), raised.ptr());
  }
}

void print_in_python(std::string_view text) {
  const WithGil locked;
  try {
    const nb::object print = nb::builtins()["print"];
    const nb::tuple words = nb::make_tuple(decoded(text));
    nb::dict options;
    options["end"] = "";
    const auto call = [&] { return PyObject_Call(print.ptr(), words.ptr(), options.ptr()); };
    if (!nb::steal(waiting_if_exiting(call)).is_valid()) {
      throw nb::python_error();
    }
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) {
      PyErr_SetInterrupt();  // It is raised again once the evaluation has ended.
      throw Cancelled();
    }
    throw Error(Error::Kind::file,
                "cannot write to sys.stdout: " + nb::cast<std::string>(nb::str(error.value())));
  }
}

void construct_session(Session* place, unsigned threads, std::optional<std::size_t> max_memory,
                       bool allow_files, std::string device, Jit jit) {
  new (place) Session({.threads = threads,
                       .max_memory = max_memory,
                       .allow_files = allow_files,
                       .print = print_in_python,
                       .device = std::move(device),
                       .jit = jit});
}

nb::object evaluate(Session& session, const NodeExpr& program, EvalOptions options) {
  return to_python(interruptibly([&](const std::stop_token& stop) {
    options.stop = stop;
    return session.eval(program, options);
  }));
}

/// With variables, even none, it is isolated.
nb::object run(Session& session, const NodeExpr& program, const std::optional<nb::dict>& variables,
               std::optional<double> seconds) {
  EvalOptions options;
  if (variables) {
    options.variables = SharedVars(to_vars(*variables));
  }
  if (seconds) {
    options.deadline =
        after(std::chrono::duration_cast<Deadline::duration>(std::chrono::duration<double>(*seconds)));
  }
  return evaluate(session, program, options);
}

/// A short call is not worth letting go of the GIL.
nb::object run_compiled(Session& session, const NodeExpr& program, const Formula* formula,
                        const nb::dict& variables) {
  Vars inputs = to_vars(variables);
  if (formula != nullptr) {
    if (const std::optional<Tensor> result = detail::try_replay(*formula, inputs)) {
      return to_python(*result);
    }
  }
  return evaluate(session, program, {.variables = std::move(inputs)});
}

void set_variable(Session& session, std::string_view name, nb::handle object) {
  const std::variant<Value, Tensor> given = to_variable(object);
  const WithoutGil unlocked;  // An evaluation may be waiting for it, to let go of an array.
  std::visit([&](const auto& value) { session.set(name, value); }, given);
}

void define_session(nb::module_& module) {
  nb::enum_<Jit>(module, "Jit")
      .value("auto", Jit::automatic)
      .value("off", Jit::off)
      .value("always", Jit::always);
  const nb::class_<NodeExpr> program(module, "Program");
  const nb::class_<Formula> formula(module, "Formula");
  nb::class_<Session>(module, "Session")
      .def("__init__", construct_session, "threads"_a, "max_memory"_a.none(), "allow_files"_a, "device"_a,
           "jit"_a)
      .def("run", run, "program"_a, "variables"_a.none(), "seconds"_a.none())
      .def("run_compiled", run_compiled, "program"_a, "formula"_a.none(), "variables"_a)
      .def("set", set_variable, "name"_a, "value"_a.none())
      .def("parse",
           [](const Session& session, const std::string& source) {
             return interruptibly([&](const std::stop_token& stop) { return session.parse(source, stop); });
           })
      .def("compile",
           [](Session& session, const NodeExpr& parsed, const std::vector<std::string>& names) {
             return interruptibly(
                 [&](const std::stop_token& stop) { return session.compile(parsed, names, {stop}); });
           })
      .def("names", [](Session& session) {
        std::vector<std::string> names;
        for (const VariableInfo& variable :
             interruptibly([&](const std::stop_token& stop) { return session.variables({}, stop); })) {
          names.push_back(variable.name);
        }
        return names;
      });
}

template <std::string (Value::*write)(const std::stop_token&) const>
std::string written(const Value& value) {
  return interruptibly([&](const std::stop_token& stop) { return (value.*write)(stop); });
}

void define_value(nb::module_& module) {
  nb::class_<Value>(module, "Value", "A formula, a function, or another value that Python has no type for.")
      .def("__str__", written<&Value::str>)
      .def("__repr__", written<&Value::repr>)
      .def("latex", written<&Value::latex>, "A formula as LaTeX's mathematics.")
      .def("_repr_latex_", [](const Value& value) {
        const bool is_formula = value.kind() == Value::Kind::formula;
        return is_formula ? std::optional("$\\displaystyle " + written<&Value::latex>(value) + "$")
                          : std::nullopt;
      });
}

void construct_split(Split* place, const Formula& formula,
                     const std::map<std::string, std::pair<Extents, std::string>>& in_blocks,
                     const nb::dict& whole) {
  TensorSpecs specs;
  for (const auto& [name, spec] : in_blocks) {
    specs[name] = {spec.first, to_dtype(spec.second)};
  }
  const Vars others = to_vars(whole);
  new (place) Split(
      interruptibly([&](const std::stop_token& stop) { return Split(formula, specs, others, {stop}); }));
}

nb::object run_block(const Split& split, std::size_t stage, const Extents& starts, const Extents& extents,
                     const nb::tuple& blocks) {
  std::vector<Tensor> sources;
  for (const nb::handle block : blocks) {
    sources.push_back(to_tensor(block));
  }
  return to_array(interruptibly(
      [&](const std::stop_token& stop) { return split.run(stage, starts, extents, sources, stop); }));
}

void define_split(nb::module_& module) {
  nb::class_<Split::Source>(module, "Source")
      .def_ro("input", &Split::Source::input)
      .def_ro("stage", &Split::Source::stage)
      .def_ro("axes", &Split::Source::axes);
  nb::class_<Split::Stage>(module, "Stage")
      .def_ro("shape", &Split::Stage::shape)
      .def_ro("reduced_axes", &Split::Stage::reduced_axes)
      .def_ro("sources", &Split::Stage::sources)
      .def_prop_ro("dtype", [](const Split::Stage& stage) { return numpy_name(stage.dtype); })
      .def_prop_ro("reduction", [](const Split::Stage& stage) {
        constexpr std::array names{"none", "sum", "prod", "min", "max"};
        return names.at(static_cast<std::size_t>(stage.reduction));
      });
  nb::class_<Split>(module, "Split")
      .def("__init__", construct_split)
      .def_prop_ro("stages", &Split::stages)
      .def("run", run_block);
}

}  // namespace
}  // namespace ricci::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) {
  using namespace ricci::python;
  nb::set_leak_warnings(false);  // A daemon thread, or a notebook's history, may hold objects at exit.
  nb::register_exception_translator(translate);
  Interruption::prepare(
      nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident")));
  module.attr("version") = ricci::version();
  define_value(module);
  define_session(module);
  define_split(module);
}
