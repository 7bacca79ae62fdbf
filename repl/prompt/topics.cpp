#include "repl/prompt/topics.hpp"

#include <array>

namespace ricci::repl {
namespace {

constexpr auto pages = std::to_array<Topic>({
    {"syntax", R"(NumPy's notation without the np., with braces for blocks and ^ for powers.
  square(x) = x^2
  fn collatz(n) { if n % 2 == 0 { n // 2 } else { 3 * n + 1 } }
  total = 0; for i in range(4) { total += square(i) }
  map(x -> 2 * x, (1, 2, 3))
  point = dict(x=1.5, y=2); f"{point.x:.2f}"
Every product needs its *. Break a long line after an operator.
)"},
    {"tensors", R"(Brackets make tensors. Dtypes, broadcasting and indexing are NumPy's.
  A = arange(6.0).reshape(2, 3)
  A @ A.T + [1, 2]
  A[A > 2]; A[:, ::-1]; sum(A, axis=0)
  A[0, 0] = 10; float32(A)
An update changes only its own variable: no two names share a tensor.
)"},
    {"indices", R"(:= defines a tensor element by element. Extents come from the subscripts.
  A = rand(3, 4); B = rand(4, 2)
  C[i, j] := sum[k](A[i, k] * B[k, j])
  hilbert[i < 3, j < 3] := 1 / (i + j + 1)
)"},
    {"symbols", R"(sym declares unknowns. What is computed from them is a formula.
  sym x, y
  expand((x + y)^2); simplify(sin(x)^2 + cos(x)^2)
  diff(x * sin(x), x); series(exp(x), x, 0, 4)
  subs(x^2 + y, x=3); lambdify(x^2, x)([1, 2]); latex(sqrt(x))
  sym M[m, n], v[n]; diff(sum((M @ v)^2), v)
)"},
    {"derivatives", R"(These take a function and give one. They nest to any order.
  f(x) = sum(x^3)
  grad(f)([1.0, 2.0]); hessian(f)([1.0, 2.0])
  jacobian(sin)([0.0, 1.0]); vmap(f)(eye(2))
  minimize(p -> sum((p - [1, 2])^2), zeros(2)).x
  find_root(x -> x^2 - 2, 1).x
)"},
    {"pictures", R"(They are drawn in the terminal, or into a file with file="name.svg".
  t = linspace(0, 10, 200)
  plot(t, sin(t), title="a wave", xlabel="t")
  plot(x -> exp(-x^2), -3, 3)
  scatter(randn(200), randn(200)); hist(randn(1000))
  imshow(sin(t[:, None]) * cos(t))
)"},
    {"files", R"(The extension names the format: .npy .npz .safetensors .csv .tsv .txt .png.
  save("ones.npy", ones(3)); load("ones.npy")
  save("table.csv", dict(t=[1, 2], y=[2.5, 4.0])); load_table("table.csv").y
import "lib.ric" runs a script once, and :load each time.
)"},
    {"speed", R"(Tensor work is put off until it is needed, and then fused, so this stores no matrix:
  x = arange(2e3); max(abs(x[:, None] - x))
:explain shows the kernels, :time the cost, and realize(x) computes x now.
Loops over plain numbers are slow: write the work as tensors.
)"},
    {"keys", R"(Tab        completes names, keys, commands and paths; \theta and Tab is θ
Up, Down   go through the history, and Ctrl-R searches it
Ctrl-C     stops what is running, or drops what is typed
Ctrl-D     leaves
Ctrl-L     clears the screen
The other keys are Emacs's; `bind -v` in ~/.editrc makes them vi's.
)"},
});

}  // namespace

std::span<const Topic> topics() {
  return pages;
}

}  // namespace ricci::repl
