#include "eval/builtins/builtin.hpp"
#include "eval/containers.hpp"
#include "eval/convert.hpp"
#include "eval/operators.hpp"
#include "eval/tensor/factorisation.hpp"
#include "eval/tensor/tensor.hpp"

namespace ricci::core {
namespace {

using Vectors = Factorise::Vectors;

/// The only item, or else a tuple of the items under those names.
Value result_of(Context& context, const std::vector<NodePtr>& items,
                std::span<const std::string_view> fields) {
  if (items.size() == 1) {
    return items.front();
  }
  Value tuple = make_tuple(context.budget(), {items.begin(), items.end()});
  tuple.as<TuplePtr>()->name_items(fields);
  return tuple;
}

Value run_solve(Context& context, const Arguments& arguments) {
  const std::optional<Device> device = device_among(std::array{arguments[0], arguments[1]});
  const NodePtr a = to_tensor(context, arguments[0], std::nullopt, device);
  if (a->rank() < 2 && a->holds_symbols()) {
    fail(ErrorKind::shape,
         "solve takes a square matrix a, and solves a @ x = b, not equations in symbols; "
         "find_root(lambdify(expr, x), guess) finds a root in numbers");
  }
  return solve(context, a, to_tensor(context, arguments[1], std::nullopt, device));
}

Value run_inv(Context& context, const Arguments& arguments) {
  return inverse(context, to_tensor(context, arguments[0]), text_or(arguments[1], "caller", "inv"));
}

Value run_det(Context& context, const Arguments& arguments) {
  return determinant(context, to_tensor(context, arguments[0]), "det").value;
}

Value run_slogdet(Context& context, const Arguments& arguments) {
  static constexpr auto fields = std::to_array<std::string_view>({"sign", "logabsdet"});
  const Determinant found = determinant(context, to_tensor(context, arguments[0]), "slogdet");
  return result_of(context, {found.sign, found.logarithm}, fields);
}

Value run_cholesky(Context& context, const Arguments& arguments) {
  return cholesky(context, to_tensor(context, arguments[0]), truth(context, arguments[1]));
}

Value run_qr(Context& context, const Arguments& arguments) {
  static constexpr auto fields = std::to_array<std::string_view>({"Q", "R"});
  const NodePtr a = to_tensor(context, arguments[0]);
  const std::string_view mode = text_or(arguments[1], "mode", "reduced");
  if (mode == "raw") {
    return result_of(context, raw_qr(context, a), {});
  }
  if (mode != "reduced" && mode != "complete" && mode != "r") {
    fail(ErrorKind::value, R"(qr: mode is "reduced", "complete", "r" or "raw", not "{:.80}")", mode);
  }
  const Vectors vectors = mode == "complete" ? Vectors::full : Vectors::reduced;
  return result_of(context, qr(context, a, mode == "r" ? Vectors::none : vectors), fields);
}

Value run_eigh(Context& context, const Arguments& arguments) {
  static constexpr auto fields = std::to_array<std::string_view>({"eigenvalues", "eigenvectors"});
  const std::string_view triangle = text_or(arguments[1], "UPLO", "L");
  const bool upper = triangle == "U" || triangle == "u";
  if (!upper && triangle != "L" && triangle != "l") {
    fail(ErrorKind::value, R"(eigh: UPLO is "L" or "U", not "{:.80}")", triangle);
  }
  return result_of(context, eigh(context, to_tensor(context, arguments[0]), upper), fields);
}

Value run_svd(Context& context, const Arguments& arguments) {
  static constexpr auto fields = std::to_array<std::string_view>({"U", "S", "Vh"});
  const auto is_on = [&](std::size_t index) {
    return !arguments.has(index) || truth(context, arguments[index]);
  };
  const Vectors vectors = is_on(1) ? Vectors::full : Vectors::reduced;
  const NodePtr a = to_tensor(context, arguments[0]);
  return result_of(
      context, svd(context, a, is_on(2) ? vectors : Vectors::none, text_or(arguments[3], "caller", "svd")),
      fields);
}

Value run_factor_dtype(Context& context, const Arguments& arguments) {
  DType dtype = DType::bool_;
  for (const Value& operand : arguments.more_positional()) {
    dtype = promote(dtype, factor_dtype(to_tensor(context, operand)->dtype()));
  }
  return dtype;
}

Value run_square_matrices(Context& context, const Arguments& arguments) {
  NodePtr a = to_tensor(context, arguments[0]);
  require_square(a, to_text(arguments[1], "caller"));
  return a;
}

Value run_identities_like(Context& context, const Arguments& arguments) {
  const NodePtr a = to_tensor(context, arguments[0]);
  return identities(context, a->type(), a->device());
}

constexpr auto builtins = std::to_array<Builtin>({
    {"solve", "a, b",
     "The x for which a @ x is b, where b is one vector or else matrices. A singular matrix is an error.",
     run_solve, "solve([[2, 1], [1, 3]], [4, 7])  # [1.0, 2.0]"},
    {"inv", "a", "The inverse of each square matrix. A singular one is an error.", run_inv,
     "inv([[1, 2], [3, 4]])  # [[-2, 1], [1.5, -0.5]]"},
    {"det", "a", "The determinant of each square matrix.", run_det, "det([[1, 2], [3, 4]])  # -2.0"},
    {"slogdet", "a",
     "The pair (sign, logabsdet) of each determinant, which may be too large or small for a float.",
     run_slogdet, "slogdet(10 * eye(400)).logabsdet  # 400 * log(10)"},
    {"cholesky", "a, *, upper=False",
     "The lower triangular L for which L @ conj(L).mT is the positive definite a, or else that upper factor. "
     "Only the same triangle of a is read.",
     run_cholesky, "cholesky([[4, 2], [2, 10]])  # [[2.0, 0], [1, 3]]"},
    {"qr", R"(a, mode="reduced")",
     R"(The pair (Q, R) of orthonormal columns and an upper triangle whose product is a. The mode "complete" )"
     R"(makes Q square, "r" gives R alone, and "raw" gives LAPACK's reflectors and their factors.)",
     run_qr, "abs(qr([[3, 0], [4, 5]]).R)  # [[5.0, 4], [0, 3]]"},
    {"eigh", R"(a, UPLO="L")",
     "The pair (eigenvalues, eigenvectors) of each symmetric or Hermitian matrix, ascending and in columns. "
     R"(Only the lower triangle is read, or with "U" the upper.)",
     run_eigh, "eigh([[2, 1], [1, 2]]).eigenvalues  # [1.0, 3.0]"},
    {"svd", "a, full_matrices=True, compute_uv=True",
     "The singular value decomposition (U, S, Vh) of each matrix with S descending, or without compute_uv, S "
     "alone. Without full_matrices, a is U * S[..., None, :] @ Vh.",
     run_svd, "svd([[0, 2], [3, 0]]).S  # [3.0, 2.0]"},
    {"_inv_for", "a, caller", "inv, with errors in that function's name.", run_inv},
    {"_svd_for", "a, full_matrices, compute_uv, caller", "svd, with errors in that function's name.",
     run_svd},
    {"_factor_dtype", "*operands", "The dtype of their solution or factors.", run_factor_dtype},
    {"_square_matrices", "a, caller", "a as a tensor, which must be of square matrices.",
     run_square_matrices},
    {"_identities_like", "a", "Identity matrices with the shape, dtype and device of a.",
     run_identities_like},
});

}  // namespace

std::span<const Builtin> linalg_builtins() {
  return builtins;
}

}  // namespace ricci::core
