#include "ricci/worker.hpp"

#include "algebra/array_algebra.hpp"
#include "algebra/diagnosis.hpp"
#include "session/compile/compiled.hpp"
#include "session/compile/model.hpp"
#include "session/engine.hpp"
#include "session/host.hpp"
#include "session/tensor/handle.hpp"
#include "session/tensor/views.hpp"
#include "session/tensor/workbench.hpp"

namespace ricci {
namespace {

using core::Allocator;
using core::Model;

/// A host whose allocators keep every block, for as long as this lives.
class Arena {
 public:
  explicit Arena(const core::Engine& engine)
      : host_(core::make_host(engine.options(), Allocator::for_host(engine.trunk()->budget()))) {
    for_each_allocator([](Allocator& allocator) { allocator.retain(Allocator::Retention::all); });
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  /// An output may keep an allocator alive.
  ~Arena() {
    for_each_allocator([](Allocator& allocator) { allocator.retain(Allocator::Retention::none); });
    release();
  }

  [[nodiscard]] const std::shared_ptr<core::IHost>& host() const { return host_; }

  [[nodiscard]] Allocator::Usage usage() const {
    Allocator::Usage total;
    for_each_allocator([&](const Allocator& allocator) {
      const Allocator::Usage usage = allocator.usage();
      total = {total.live + usage.live, total.peak + usage.peak, total.cached + usage.cached,
               total.acquisitions + usage.acquisitions};
    });
    return total;
  }

  void reset_peak() const { for_each_allocator(&Allocator::reset_peak); }
  void release() const { for_each_allocator(&Allocator::release_cached); }

 private:
  template <class Action>
  void for_each_allocator(const Action& action) const {
    for (Allocator* allocator : core::allocators_of(*host_)) {
      std::invoke(action, *allocator);
    }
  }

  std::shared_ptr<core::IHost> host_;
};

Outputs outputs_of(const Model::Results& results) {
  std::vector<Outputs::Entry> entries;
  for (const auto& [name, data] : results) {
    entries.emplace_back(name, core::make_tensor(data));
  }
  return Outputs(std::move(entries));
}

/// Elements that most functions accept: positive floats, which as square matrices are positive definite, and
/// integers that all equal `whole`.
Vars made_up(const TensorSpecs& specs, int whole, const core::BudgetPtr& budget, const Limits& limits) {
  constexpr std::string_view floats =
      "seed(0); square = len(a) > 1 and a[-1] == a[-2]\n"
      "astype(if square { 0.5 + eye(a[-1]) + zeros(a) } else { 0.5 + rand(a, dtype=float64) / 2 }, b)";
  Vars samples;
  core::Charge trial(budget, 0);  // They are not the Session's, but are held to its limit.
  for (const auto& [name, spec] : specs) {
    trial.resize(trial.bytes() +
                 core::element_count(core::shape_of(spec.shape)) * core::info(spec.dtype).size);
    const std::string_view formula = core::is_inexact(spec.dtype) ? floats : "astype(full(a, c), b)";
    const std::array<core::Workbench::Argument, 3> arguments{
        {{"a", core::input_of(spec.shape)}, {"b", core::input_of(spec.dtype)}, {"c", whole}}};
    samples.set(name, core::Boundary::input(core::Workbench::run(formula, arguments, limits)));
  }
  return samples;
}

std::string first_line(const core::Source& source, core::Span span) {
  const std::string_view text = std::string_view(source.text).substr(span.begin, span.end - span.begin);
  const std::size_t end = text.find_first_of("\r\n");
  return std::string(text.substr(0, end)) + (end == std::string_view::npos ? "" : " …");
}

}  // namespace

class Worker::State {
 public:
  State(core::Engine& engine, const Code& function, std::vector<std::string> output_names,
        const Limits& limits)
      : model(engine, function, std::move(output_names), limits),
        arena(engine),
        scheduler(engine.scheduler()),
        jobs(scheduler) {}

  [[nodiscard]] Model::Call call_with(const Vars& inputs) const {
    Model::Call call{.inputs = defaults, .host = arena.host()};
    for (const std::string& name : inputs.names()) {
      call.inputs.set(name, inputs.find(name).value());
    }
    call.overrides.print = [this](std::string_view text) { model.trunk()->print(text); };
    return call;
  }

  [[nodiscard]] Model::Results run(const Model::Call& call, const Limits& limits) const {
    Model::Results results;
    core::run_blocking(*scheduler, limits,
                       [&](const core::Course& course) { return model.run(course, call, results); });
    return results;
  }

  Model model;
  Arena arena;
  Vars defaults;
  std::shared_ptr<core::Scheduler> scheduler;
  core::JobGroup jobs;  // Declared last, so that they end before anything that they use.
};

Worker::Worker(Session& session, const Code& function, std::vector<std::string> output_names,
               const Limits& limits)
    : state_(std::make_unique<State>(core::Boundary::engine(session), function, std::move(output_names),
                                     limits)) {}
Worker::Worker(Worker&& other) noexcept = default;
Worker& Worker::operator=(Worker&& other) noexcept = default;
Worker::~Worker() = default;

const std::vector<std::string>& Worker::input_names() const {
  return state_->model.input_names();
}

void Worker::set_default(std::string_view input, Input value) {
  core::require_input(input, input_names());
  state_->defaults.set(std::string(input), std::move(value));
}

TensorSpecs Worker::prepare(const TensorSpecs& inputs, const Limits& limits) {
  // Zero is an index into anything, and one is a divisor.
  for (int whole = 0;; ++whole) {
    const Vars samples = made_up(inputs, whole, state_->model.trunk()->budget(), limits);
    try {
      return prepare_on(samples, limits);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::value) {
        throw;
      }
      if (whole == 1) {
        Error explained(error.kind(),
                        fmt::format("{} (on made-up inputs: give samples to prepare_on)", error.what()));
        core::inherit_origin(explained, error);
        throw Error(explained);
      }
    }
  }
}

TensorSpecs Worker::prepare_on(const Vars& samples, const Limits& limits) {
  Model::Call call = state_->call_with(samples);
  call.overrides.print = [](std::string_view) {};
  call.overrides.forbids_files = true;
  // Twice, since `outputs = worker.execute(…)` holds the old outputs until it has the new.
  const Model::Results first = state_->run(call, limits);
  TensorSpecs specs;
  for (const auto& [name, data] : state_->run(call, limits)) {
    specs[name] = {{data->array.shape().begin(), data->array.shape().end()}, data->array.dtype};
  }
  return specs;
}

Outputs Worker::execute(const Vars& inputs, const Limits& limits) const {
  return outputs_of(state_->run(state_->call_with(inputs), limits));
}

const std::string& Worker::default_input() const {
  if (input_names().empty()) {
    core::fail(Error::Kind::type, "the function has no named input");
  }
  return input_names().front();
}

void Worker::start(const Vars& inputs, const Limits& limits, Completion<Outputs> done) const {
  const auto results = std::make_shared<Model::Results>();
  state_->jobs.start(
      limits,
      [&model = state_->model, call = state_->call_with(inputs), results](const core::Course& course) {
        return model.run(course, call, *results);
      },
      [results, done = std::move(done)](const std::exception_ptr& failure) {
        Outputs outputs = failure ? Outputs() : outputs_of(*results);
        results->clear();
        done(failure, std::move(outputs));
      });
}

MemoryReport Worker::profile(const Vars& inputs, const Limits& limits) {
  const Arena& arena = state_->arena;
  const std::size_t before = arena.usage().live;
  MemoryReport report;
  const auto snapshot = [&](std::size_t line, std::string statement) {
    const Allocator::Usage usage = arena.usage();
    report.snapshots.push_back({line, std::move(statement), usage.live - std::min(usage.live, before),
                                usage.peak - std::min(usage.peak, before)});
    arena.reset_peak();
  };
  Model::Call call = state_->call_with(inputs);
  call.options.after_statement = [&](const core::Source& source, const core::SyntaxNode& statement) {
    snapshot(source.position(statement.span).line, first_line(source, statement.span));
  };
  arena.reset_peak();
  const Model::Results held = state_->run(call, limits);
  snapshot(0, "(the outputs)");
  return report;
}

WorkerMemory Worker::memory() const {
  const Allocator::Usage usage = state_->arena.usage();
  return {usage.live, usage.cached, usage.acquisitions};
}

void Worker::reset_allocator() {
  state_->arena.release();
}

Tensor Outputs::operator[](std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::first);
  if (found == entries_.end()) {
    core::fail(Error::Kind::name, "there is no output '{:.80}'", name);
  }
  return found->second;
}

Tensor Outputs::front() const {
  if (entries_.empty()) {
    core::fail(Error::Kind::name, "there are no outputs");
  }
  return entries_.front().second;
}

std::string MemoryReport::str() const {
  constexpr std::string_view row = "{:>4}  {:>10}  {:>10}  {}\n";
  std::string text = fmt::format(row, "line", "live", "peak", "statement");
  for (const auto& [line, statement, live, peak] : snapshots) {
    text += fmt::format(row, line != 0 ? std::to_string(line) : "", core::format_bytes(live),
                        core::format_bytes(peak), statement);
  }
  return text;
}

}  // namespace ricci
