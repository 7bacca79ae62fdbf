#include "eval/evaluate_visitor.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "eval/call.hpp"
#include "eval/cycle_collector.hpp"
#include "eval/environment.hpp"
#include "eval/quick/runner.hpp"
#include "eval/tensor/settle.hpp"
#include "eval/turns.hpp"
#include "eval/visitor_steps.hpp"

namespace ricci::core {

namespace asio = boost::asio;

constexpr std::chrono::milliseconds time_slice{1};

EvaluateVisitor::EvaluateVisitor(Environment& environment, AmbitoPtr globals, const std::stop_token& stop,
                                 std::optional<asio::any_io_executor> workers)
    : forward_stop_(stop, RequestStop{stop_source_}),
      workers_(std::move(workers)),
      context_(environment, environment.budget(), stop_source_.get_token(), !workers_),
      machine_(context_, {.scope = std::move(globals)}) {
  machine_.frame().owner = machine_.frame().scope.get();
}

EvaluateVisitor::~EvaluateVisitor() = default;

EvaluateVisitor::Recovery EvaluateVisitor::recover_memory() {
  try {
    const bool freed = context_.environment().collector().collect() || release_inputs(context_);
    return freed ? Recovery::freed : Recovery::failed;
  } catch (const WouldBlock&) {
    return Recovery::must_wait;
  } catch (const Error&) {
    return Recovery::failed;
  }
}

EvaluateVisitor::Task EvaluateVisitor::offload(std::function<void()> step) {
  const auto on_worker = [&]() -> Task {
    attempt(step);
    co_return;
  };
  context_.allow_blocking(true);
  co_await asio::co_spawn(workers_.value(), on_worker(), asio::use_awaitable);
  context_.allow_blocking(false);
}

template <class Step>
EvaluateVisitor::Task EvaluateVisitor::perform(Step step) {
  if (!attempt(step)) {
    co_await offload(std::cref(step));
  }
}

bool EvaluateVisitor::yield_is_due() {
  constexpr unsigned ticks_between_clocks = 16;
  if (++ticks_ % ticks_between_clocks != 0) {
    return false;
  }
  if (options_.max_steps && ticks_ > *options_.max_steps) {
    stop_source_.request_stop();
  }
  return Clock::now() >= next_yield_;
}

EvaluateVisitor::Task EvaluateVisitor::yield() {
  const asio::any_io_executor executor = co_await asio::this_coro::executor;
  co_await asio::post(executor, asio::use_awaitable);
  next_yield_ = Clock::now() + time_slice;
}

asio::awaitable<Value> EvaluateVisitor::run(ProgramPtr program, RunOptions options) {
  // A signal becomes a stop request and goes no further, so that no co_await throws part way through a step.
  const auto to_stop_request = [this](asio::cancellation_type /*type*/) {
    stop_source_.request_stop();
    return asio::cancellation_type::none;
  };
  const asio::cancellation_state state = co_await asio::this_coro::cancellation_state;
  if (state.cancelled() != asio::cancellation_type::none) {
    stop_source_.request_stop();
  }
  co_await asio::this_coro::reset_cancellation_state(to_stop_request, to_stop_request);

  options_ = std::move(options);
  if (options_.speculates) {
    context_.begin_speculation();
  }
  next_yield_ = Clock::now() + time_slice;
  machine_.frame().program = &program;
  main_program_ = program.get();
  co_await visit_block(program->root(), false);
  if (!cut_short() && !options_.leaves_deferred) {
    co_await perform([&] { settle(context_, std::array{&std::as_const(stack_).back()}); });
  }
  Value result = cut_short() ? Value() : pop();
  stack_.clear();
  runner_.reset();
  context_.environment().collector().collect();
  if (error_) {
    unwound_.rethrow(error_);
  }
  co_return result;
}

Value EvaluateVisitor::pop() {
  Value top = std::move(stack_.back());
  stack_.pop_back();
  return top;
}

std::span<const Value> EvaluateVisitor::stack_from(std::size_t base) const {
  return std::span(stack_).subspan(base);
}

void EvaluateVisitor::open_scope() {
  AmbitoPtr& scope = machine_.frame().scope;
  scope = std::make_shared<Ambito>(std::move(scope));
}

void EvaluateVisitor::close_scope() {
  AmbitoPtr& scope = machine_.frame().scope;
  context_.environment().collector().end_scope(std::exchange(scope, scope->parent()));
}

bool EvaluateVisitor::try_inline(const SyntaxNode& node) {
  machine_.at(node.span);
  return node.immediate && attempt([&] { stack_.push_back(machine_.evaluate(node)); });
}

EvaluateVisitor::Task EvaluateVisitor::visit(const SyntaxNode& node) {
  if (node.immediate) {
    return offload([this, &node] { stack_.push_back(machine_.evaluate(node)); });
  }
  switch (node.kind) {
    case SyntaxKind::binary:
    case SyntaxKind::comparison:
    case SyntaxKind::conjunction:
    case SyntaxKind::disjunction:
      return visit_chain(node);
    case SyntaxKind::call:
      return is_reduction(node) ? visit_call_or_reduction(node) : visit_call(node);
    case SyntaxKind::define:
      return visit_notation(node);
    case SyntaxKind::block:
      return visit_block(node, node.declares);
    case SyntaxKind::if_:
      return context_.environment().overrides().tracer != nullptr ? visit_traced_if(node) : visit_if(node);
    case SyntaxKind::while_:
      return visit_while(node);
    case SyntaxKind::for_:
      return visit_for(node);
    case SyntaxKind::break_:
    case SyntaxKind::continue_:
    case SyntaxKind::return_:
      return visit_jump(node);
    case SyntaxKind::assign:
    case SyntaxKind::update:
    case SyntaxKind::let:
    case SyntaxKind::del:
      return visit_change(node);
    case SyntaxKind::import:
      return visit_import(node);
    case SyntaxKind::sym:
      return visit_symbols(node);
    default:
      return visit_strict(node);
  }
}

EvaluateVisitor::Task EvaluateVisitor::visit_strict(const SyntaxNode& node, bool as_tuple) {
  const std::size_t base = stack_.size();
  for (std::size_t index = 0; index < Machine::operand_count(node); ++index) {
    RICCI_PUSH(node.child(index))
    if (yield_is_due()) {
      co_await yield();
    }
  }
  const auto combine = [&] {
    Value result =
        as_tuple ? machine_.tuple_of(node, stack_from(base)) : machine_.combine(node, stack_from(base));
    stack_.resize(base);
    stack_.push_back(std::move(result));
  };
  RICCI_STEP(combine)
}

EvaluateVisitor::Task EvaluateVisitor::visit_chain(const SyntaxNode& node) {
  RICCI_PUSH(node.child(0))
  Machine::Chain chain{pop(), {}};
  std::size_t next = 1;
  bool decided = false;
  const auto decide = [&] { decided = machine_.is_decided(node, next, chain); };
  const auto extend = [&] { machine_.extend(node, next, chain, stack_.back()); };
  for (; next < node.children.size(); ++next) {
    RICCI_STEP(decide)
    if (decided) {
      break;
    }
    RICCI_PUSH(node.child(next))
    RICCI_STEP(extend)
    stack_.pop_back();
    if (yield_is_due()) {
      co_await yield();
    }
  }
  stack_.push_back(std::move(chain.result));
}

EvaluateVisitor::Task EvaluateVisitor::visit_block(const SyntaxNode& node, bool opens_scope) {
  if (opens_scope) {
    open_scope();
  }
  stack_.emplace_back();
  for (std::size_t index = 0; index < node.children.size() && !cut_short(); ++index) {
    stack_.pop_back();
    if (!try_inline(node.child(index))) {
      co_await visit(node.child(index));
    }
    if (&node == watched_block_ && call_depth_ == 1) {
      options_.after_statement(*(*machine_.frame().program)->source(), node.child(index));
    }
    if (!cut_short() && yield_is_due()) {
      co_await yield();
    }
  }
  if (opens_scope) {
    close_scope();
  }
}

EvaluateVisitor::Task EvaluateVisitor::visit_if(const SyntaxNode& node) {
  std::size_t next = 0;
  bool holds = false;
  const auto test = [&] { holds = machine_.holds(node.child(next), stack_.back()); };
  while (!holds && next + 1 < node.children.size()) {
    RICCI_PUSH(node.child(next))
    RICCI_STEP(test)
    stack_.pop_back();
    next += holds ? 1 : 2;
  }
  if (next < node.children.size()) {
    co_await visit(node.child(next));
  } else {
    stack_.emplace_back();
  }
}

bool EvaluateVisitor::end_turn(std::size_t stack_size) {
  const bool goes_on = flow_ == Flow::normal || flow_ == Flow::continue_;
  if (goes_on || flow_ == Flow::break_) {
    flow_ = Flow::normal;
    stack_.resize(stack_size);
  }
  context_.environment().collector().collect_if_due();
  return goes_on;
}

EvaluateVisitor::Task EvaluateVisitor::visit_while(const SyntaxNode& node) {
  stack_.emplace_back();
  const std::size_t base = stack_.size();
  bool holds = false;
  const auto test = [&] { holds = machine_.holds(node.child(0), stack_.back()); };
  const auto settle = [&] { machine_.settle_carried(node); };
  while (true) {
    if (quick::Runner* quick = runner(); quick != nullptr && quick->take_over_loop(node, nullptr)) {
      stack_.pop_back();
      co_await visit_routine();
      break;
    }
    RICCI_PUSH(node.child(0))
    RICCI_STEP(test)
    stack_.pop_back();
    if (!holds) {
      break;
    }
    co_await visit(node.child(1));
    if (!end_turn(base)) {
      break;
    }
    RICCI_STEP(settle)
    if (yield_is_due()) {
      co_await yield();
    }
  }
}

EvaluateVisitor::Task EvaluateVisitor::visit_for(const SyntaxNode& node) {
  RICCI_PUSH(node.child(1))
  std::optional<Turns> turns;
  const auto start = [&] { turns.emplace(context_, machine_, node, stack_.back()); };
  RICCI_STEP(start)
  stack_.back() = {};
  const std::size_t base = stack_.size();

  std::optional<Value> item;
  const auto advance = [&] {
    if (!item) {
      item = turns->next();
    }
    if (item) {
      machine_.declare(node.child(0), *item);
    }
  };
  const auto settle = [&] { machine_.settle_carried(node); };
  for (bool goes_on = true; goes_on;) {
    if (quick::Runner* quick = runner(); quick != nullptr && quick->take_over_loop(node, &*turns)) {
      stack_.pop_back();
      co_await visit_routine();
      break;
    }
    open_scope();
    if (!attempt(advance)) {
      co_await offload(std::cref(advance));
    }
    goes_on = !cut_short() && std::exchange(item, std::nullopt).has_value();
    if (goes_on) {
      co_await visit(node.child(2));
      goes_on = end_turn(base);
    }
    close_scope();
    if (goes_on) {
      RICCI_STEP(settle)
      turns->count_one();
      if (yield_is_due()) {
        co_await yield();
      }
    }
  }
}

EvaluateVisitor::Task EvaluateVisitor::visit_jump(const SyntaxNode& node) {
  if (node.kind != SyntaxKind::return_) {
    flow_ = node.kind == SyntaxKind::break_ ? Flow::break_ : Flow::continue_;
    co_return;
  }
  if (!node.children.empty()) {
    RICCI_PUSH(node.child(0))
    returned_ = pop();
  }
  flow_ = Flow::return_;
}

EvaluateVisitor::Task EvaluateVisitor::visit_change(const SyntaxNode& node) {
  std::size_t targets = node.children.size();
  Value value;
  if (node.kind != SyntaxKind::del) {
    --targets;
    RICCI_PUSH(node.child(targets))
    value = pop();
  }
  for (std::size_t index = 0; index < targets && !cut_short(); ++index) {
    co_await change_target(node, node.child(index), value);
  }
  stack_.emplace_back();
}

EvaluateVisitor::Task EvaluateVisitor::change_target(const SyntaxNode& statement, const SyntaxNode& target,
                                                     const Value& value) {
  if (target.kind == SyntaxKind::tuple) {
    std::vector<Value> items;
    const auto unpack = [&] { items = machine_.unpack(target, value); };
    RICCI_STEP(unpack)
    for (std::size_t index = 0; index < items.size() && !cut_short(); ++index) {
      co_await change_target(statement, target.child(index), items[index]);
    }
    co_return;
  }
  const std::size_t base = stack_.size();
  const auto subscripts = Machine::subscripts_of(target);
  for (const SyntaxNode* subscript : subscripts) {
    RICCI_PUSH(*subscript)
  }
  const auto change = [&] { machine_.change(statement, target, stack_from(base), value); };
  RICCI_STEP(change)
  stack_.resize(base);
}

EvaluateVisitor::Task EvaluateVisitor::visit_import(const SyntaxNode& node) {
  Environment& environment = context_.environment();
  Frame& frame = machine_.frame();
  std::filesystem::path identity;
  ProgramPtr module;
  const auto read = [&] {
    require_call_room(machine_, call_depth_, node.span);
    context_.expect_wait();
    const std::filesystem::path file = imported_file(**frame.program, node);
    identity = file_identity(file);
    if (!environment.imported().contains(identity) &&
        identity != file_identity(main_program_->source()->name)) {
      module = environment.compile_file(file, context_.stop()).program;
      environment.imported().insert(identity);
    }
  };
  RICCI_STEP(read)
  if (!module) {
    stack_.emplace_back();
    co_return;
  }

  // Wherever the statement stands, the file runs at the top level.
  Frame top{.program = &module, .scope = frame.scope};
  while (top.scope->parent()) {
    top.scope = AmbitoPtr(top.scope->parent());
  }
  top.owner = top.scope.get();
  std::swap(frame, top);
  ++call_depth_;
  co_await visit_block(module->root(), false);
  --call_depth_;
  std::swap(frame, top);
  if (cut_short()) {
    environment.imported().erase(identity);
  } else {
    stack_.back() = {};
  }
}

}  // namespace ricci::core
