// A tour of Ricci's C++ interface.

#include <chrono>
#include <iostream>
#include <ricci/ricci.hpp>

namespace {

using namespace std::chrono_literals;
using ricci::Tensor;

void evaluate(ricci::Session& session) {
  session.set("x", Tensor::from_list({{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}}));
  std::cout << "sum of squares: " << session.eval("sum(x^2)").as<double>() << '\n';
  std::cout << "solution: " << session.eval("round(solve(x @ x.T, [46, 109]), 6)").json() << '\n';
  std::cout << "formula: " << session.eval("sym t; diff(t * sin(t), t)") << '\n';
}

void isolate_a_caller(ricci::Session& session) {
  session.eval("rate = 2");
  const ricci::EvalOptions caller{.variables = ricci::Vars{{"hours", 7}}};
  std::cout << "the caller's pay: " << session.eval("rate += 1; rate * hours", caller) << '\n';
  std::cout << "everyone's rate: " << session.eval("rate") << '\n';
}

void survive_bad_programs(ricci::Session& session) {
  try {
    session.eval("while True {}", {.deadline = ricci::after(50ms)});
  } catch (const ricci::DeadlineExceeded& error) {
    std::cout << error.what() << '\n';
  }
  for (const char* program : {"realize(rand(10^9))", "load('data.npy')", "1 + rte"}) {
    try {
      session.eval(program);
    } catch (const ricci::Error& error) {
      std::cout << error.report() << '\n';
    }
  }
}

void call_the_host(ricci::Session& session) {
  const ricci::Function cube = [](double x) { return x * x * x; };
  session.define("cube(x)", cube.with_derivatives({[](double x) { return 3 * x * x; }}));
  std::cout << "slope of cube: " << session.eval("grad(cube)(2.0)") << '\n';
}

void compile(ricci::Session& session) {
  const auto length = session.compile<double(double, double)>("sqrt(a^2 + b^2)", {"a", "b"});
  std::cout << "length: " << length(3, 4) << '\n';

  const ricci::Formula centred = session.compile("v - mean(v)", {"v"});
  std::cout << "centred: " << centred(Tensor::from_list({1.0, 2.0, 6.0})) << '\n';
}

void differentiate() {
  const Tensor weights = Tensor::from_list({1.0, 2.0}, {.requires_grad = true});
  (weights * weights).sum().backward();
  std::cout << "gradient: " << weights.grad().value() << '\n';
}

void dispose() {
  Tensor scratch;
  Tensor total;
  {
    ricci::DisposeScope scope;
    scratch = Tensor::ones({1000, 1000});
    total = scope.move_to_outer(scratch.sum());
  }
  std::cout << "total: " << total.item<int>() << ", scratch is valid: " << scratch.is_valid() << '\n';
}

void run_a_model(ricci::Session& session) {
  session.set("W", Tensor::from_list({{1.0, -1.0}, {2.0, -2.0}}));
  ricci::Worker model(session, "input -> relu(input @ W)");
  model.prepare({{"input", {.shape = {1, 2}}}});
  std::cout << "model: " << model.execute(Tensor::ones({1, 2})).front()[0] << '\n';
}

}  // namespace

int main() {
  ricci::SessionOptions options;
  options.max_memory = 256 << 20;
  ricci::Session session(options);
  std::cout << std::boolalpha;
  evaluate(session);
  isolate_a_caller(session);
  survive_bad_programs(session);
  call_the_host(session);
  compile(session);
  differentiate();
  dispose();
  run_a_model(session);
}
