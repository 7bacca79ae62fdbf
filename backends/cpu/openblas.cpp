#include "backends/cpu/openblas.hpp"

#include <cblas.h>

#include <filesystem>

namespace ricci::core::cpu {

SharedLibrary open_openblas() {
  // By its name alone it might be one that the host has loaded, as NumPy does, and needs threads in.
  const std::string name = "libopenblas.so.0";
  const std::filesystem::path own = std::filesystem::path(RICCI_OPENBLAS_FOLDER) / name;
  std::error_code ignored;
  SharedLibrary library(exists(own, ignored) ? own.string() : name, "linear algebra needs OpenBLAS");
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
