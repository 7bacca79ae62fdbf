#include "eval/diagnosis/unknown_name.hpp"

#include <algorithm>
#include <array>

#include "algebra/diagnosis.hpp"
#include "eval/text/text.hpp"
#include "expr/spelling.hpp"

namespace ricci::core {
namespace {

using Names = std::vector<std::string_view>;

struct ForeignNames {
  std::string_view names;  ///< With a space between each two.
  std::string_view hint;
};

constexpr std::string_view modules =
    "np numpy jnp jax math cmath sp sympy scipy torch F linalg random special optimize nn functional plt "
    "pyplot";

constexpr auto foreign_names = std::to_array<ForeignNames>({
    // Python and its kin.
    {"null nil NULL undefined", "write `None`"},
    {"pass", "an empty body is `{}`"},
    {"append push extend",
     "start a tuple as `t = ()`, not `[]`, and grow it with `t += (x,)`; join tensors with `concatenate`"},
    {"get setdefault", "write `if key in d { d[key] } else { other }`"},
    {"update", "set an entry with `d.k = v`, or join two dicts with `dict(items(a) + items(b))`"},
    {"upper lower strip lstrip rstrip replace startswith endswith",
     "a string has no methods; it takes slices, `in`, `+`, `for` and `join`"},
    {"divmod", "write `a // b, a % b`"},
    {"list tuple tolist", "write a tuple as `(a, b)` or `(*items,)`, and a tensor as `[a, b]`"},
    {"sorted", "write `sort(x)`"},
    {"reversed fliplr flipud", "write `x[::-1]`, or `flip(x, axis)`"},
    {"filter", "select with a mask: `x[x > 0]`"},
    {"format sprintf num2str", "write `f\"x is {x:.3f}\"` or `str(x)`"},
    {"complex", "write `a + b * 1j`"},
    {"type typeof isinstance class", "a tensor has `x.dtype` and `x.shape`; `repr(x)` shows any value"},
    {"time tic toc", "`clock()` gives the time in seconds"},
    // NumPy.
    {"asarray tensor ndarray matrix Matrix", "write `[[1, 2], [3, 4]]`, or `array(x, dtype)`"},
    {"empty", "write `zeros(shape)`"},
    {"fill", "write `x[...] = value`"},
    {"flat", "write `ravel(x)`"},
    {"logspace", "write `10^linspace(a, b, n)`"},
    {"column_stack", "write `stack((a, b), axis=1)`"},
    {"ix_", "write `A[rows[:, None], columns]`"},
    {"isin in1d", "write `any(x[..., None] == values, axis=-1)`"},
    {"digitize", "write `searchsorted(bins, x, \"right\")`"},
    {"nanstd nanvar nanmedian", "leave NaN out first: `std(x[~isnan(x)])`"},
    {"trapezoid trapz", "write `sum(diff(x) * (y[1:] + y[:-1])) / 2`"},
    {"polyfit", "write `lstsq(x[:, None]^arange(degree, -1, -1), y)`"},
    {"polyval", "write `x[..., None]^arange(len(p))[::-1] @ p`"},
    {"convolve correlate",
     "write `y[i < len(x) - len(w) + 1] := sum[k](x[i + k] * w[k])`, with `w[::-1]` to convolve"},
    {"choice", "write `x[randint(0, len(x), n)]`, or `x[permutation(len(x))[:n]]` without repeats"},
    {"expm logm sqrtm",
     "there is none; for a symmetric matrix, apply the function to the eigenvalues of `eigh(A)`"},
    {"identity", "write `eye(n)`"},
    {"shape size ndim ndims", "write `x.shape`, `x.ndim`, or `x.size` for the number of elements"},
    {"absolute fabs Abs", "write `abs(x)`"},
    {"amax", "write `max(x)`"},
    {"amin", "write `min(x)`"},
    {"average", "write `mean(x)`"},
    {"percentile prctile", "write `quantile(x, q)`, with q from 0 to 1"},
    {"conjugate", "write `conj(x)`"},
    {"degrees", "write `rad2deg(x)`"},
    {"radians", "write `deg2rad(x)`"},
    {"concat cat horzcat vertcat", "write `concatenate([a, b], axis)`, `hstack` or `vstack`"},
    {"normal standard_normal uniform",
     "draw with `randn(m, n)` for normal numbers, or `rand(m, n)` for uniform ones"},
    {"default_rng rng manual_seed", "write `seed(n)`, and then `rand`, `randn` or `randint`"},
    {"vectorize arrayfun", "write `vmap(f)`"},
    {"eig eigvals eigvalsh eigenvals", "`eigh(A)` takes a symmetric or Hermitian matrix"},
    {"loadtxt genfromtxt read_csv csvread readmatrix",
     "write `load(path)`, or `load_table(path)` for named columns"},
    {"savetxt savez csvwrite", "write `save(path, x)`; the extension gives the format"},
    // SymPy and mathematics.
    {"Symbol MatrixSymbol", "declare symbols in a statement of their own: `sym x, A[m, n]`"},
    {"ln", "the natural logarithm is `log`"},
    {"oo Infinity", "write `inf`"},
    {"I", "the imaginary unit is `1j`, and the identity matrix `eye(n)`"},
    {"π", "write `pi`"},
    {"Rational", "write `1/3`, which stays exact in an expression that holds a symbol"},
    {"Derivative derivative gradient",
     "write `diff(y, x)` for a formula, `grad(f)` for a function, or `diff(y) / diff(x)` for samples"},
    {"Piecewise ifelse", "write `where(c, a, b)`"},
    {"taylor", "write `series(y, x, at, n)`"},
    {"nsolve fsolve fzero", "write `find_root(f, x0)`"},
    {"fminsearch fminunc", "write `minimize(f, x0)`"},
    {"curve_fit lsqnonlin", "write `least_squares(residuals, x0)`"},
    // MATLAB.
    {"end endif endfor endwhile", "the last item is `x[-1]`, and a body stands in braces"},
    {"disp display fprintf printf println pprint", "write `print(x)`, or `print(f\"x is {x:.3f}\")`"},
    {"length numel", "write `len(x)` for the first axis, or `x.size` for the number of elements"},
    {"repmat", "write `tile(x, counts)`"},
    {"find argwhere", "write `nonzero(mask)`"},
    {"rem", "write `fmod(a, b)`"},
    {"xor", "write `logical_xor(a, b)` or `bitwise_xor(a, b)`"},
    {"chol", "write `cholesky(A)`, which gives the lower factor"},
    {"mpower", "write `matrix_power(A, n)`"},
    {"double single", "write `float64(x)` or `float32(x)`"},
});

bool is_listed(std::string_view word, std::string_view words) {
  return fmt::format(" {} ", words).find(fmt::format(" {} ", word)) != std::string::npos;
}

bool is_among(std::string_view name, const Names& names) {
  return std::ranges::find(names, name) != names.end();
}

std::string foreign_hint(std::string_view name) {
  const auto* const known = std::ranges::find_if(
      foreign_names, [&](const ForeignNames& entry) { return is_listed(name, entry.names); });
  return std::string(known != foreign_names.end() ? known->hint : "");
}

/// For the text after a module's name, such as `.linalg.solve(A, b)`.
std::string module_hint(std::string_view path, const Names& built_in) {
  constexpr std::string_view word_bytes = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  std::string_view member;
  while (path.starts_with('.') && (member.empty() || is_listed(member, modules))) {
    path.remove_prefix(1);
    member = path.substr(0, path.find_first_not_of(word_bytes));
    path.remove_prefix(member.size());
  }
  if (is_among(member, built_in)) {
    return fmt::format("built-in names take no prefix; write `{}`", member);
  }
  if (std::string hint = foreign_hint(member); !hint.empty()) {
    return hint;
  }
  return fmt::format("built-in names take no prefix, but `{:.80}` is not one of them", member);
}

std::string hint_for(const SyntaxNode& use, const Source& source, const Names& built_in) {
  const std::string_view name = use.name.text();
  const std::string_view after = std::string_view(source.text).substr(use.span.end);
  if (after.starts_with('.') && is_listed(name, modules)) {
    return module_hint(after, built_in);
  }
  if (after.starts_with(" <- ")) {
    return "assign with `=`";
  }
  return foreign_hint(name);
}

}  // namespace

void refuse_unknown_name(const SyntaxNode& use, const Source& source, IVars& visible, IVars& built_in) {
  Names built_in_names;
  built_in.list(built_in_names);
  Names names;
  visible.list(names);
  // A slip in one of these leaves text that parses.
  names.insert(names.end(), {"return", "break", "continue", "True", "False", "None"});

  const std::string_view name = use.name.text();
  std::string hint = hint_for(use, source, built_in_names);
  // `null` is no slip for `full`, but `length` may be one for the program's own `lengths`.
  const bool suggests = hint.empty() || !is_among(likely_meant(name, names), built_in_names);
  fail_with_hint(ErrorKind::name,
                 fmt::format("unknown name '{:.80}'{}", name, suggests ? suggestion(name, names) : ""),
                 std::move(hint));
}

}  // namespace ricci::core
