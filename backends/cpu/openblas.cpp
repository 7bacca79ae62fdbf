#include "backends/cpu/openblas.hpp"

#include <cblas.h>

namespace ricci::core::cpu {

SharedLibrary open_openblas() {
  SharedLibrary library("libopenblas.so.0", "linear algebra needs OpenBLAS");
  library.function<decltype(&openblas_set_num_threads)>("openblas_set_num_threads")(1);
  return library;
}

SharedLibrary open_lapacke() {
  constexpr std::string_view purpose = "factorisations need LAPACKE";
  open_openblas();
  // Opened from here, these are sought in OpenBLAS's folder. LAPACKE itself would take the system's choice.
  const SharedLibrary blas("libblas.so.3", purpose);
  const SharedLibrary lapack("liblapack.so.3", purpose);
  return {"liblapacke.so.3", purpose};
}

}  // namespace ricci::core::cpu
