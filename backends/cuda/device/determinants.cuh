// IRoutines::determinants, with a thread for each matrix. The printed source defines `parts` before this: the
// number of doubles in an element.

/// Filled, word by word, by factorise.cpp.
struct Arguments {
  long long first_block;
  long long count;
  long long n;
  const double* factors;
  const int* pivots;
  double* output;
};

__device__ void store(double* element, double real, double imaginary) {
  element[0] = real;
  if (parts == 2) {
    element[1] = imaginary;
  }
}

extern "C" __global__ void __launch_bounds__(256) ricci_kernel(const __grid_constant__ Arguments arguments) {
  constexpr double widest_safe_logarithm = 700;
  const long long matrix = (arguments.first_block + blockIdx.x) * 256 + threadIdx.x;
  if (matrix >= arguments.count) {
    return;
  }
  const long long n = arguments.n;
  double sign_real = 1;
  double sign_imaginary = 0;
  double product = 1;
  double logarithm = 0;
  double spread = 0;
  for (long long row = 0; row < n; ++row) {
    const double* element = arguments.factors + (matrix * n * n + row * (n + 1)) * parts;
    const double size = parts == 2 ? hypot(element[0], element[1]) : fabs(element[0]);
    if (size == 0) {
      sign_real = sign_imaginary = product = spread = 0;
      logarithm = log(size);
      break;
    }
    const double exchange = arguments.pivots[matrix * n + row] == row + 1 ? 1 : -1;
    const double real = exchange * (parts == 2 ? element[0] / size : element[0] < 0 ? -1 : 1);
    const double imaginary = parts == 2 ? exchange * element[1] / size : 0;
    const double turned = sign_real * real - sign_imaginary * imaginary;
    sign_imaginary = sign_real * imaginary + sign_imaginary * real;
    sign_real = turned;
    product *= size;
    logarithm += log(size);
    spread += fabs(log(size));
  }
  const double size = spread < widest_safe_logarithm ? product : exp(logarithm);
  double* output = arguments.output + matrix * 3 * parts;
  store(output, sign_real * size, sign_imaginary * size);
  store(output + parts, sign_real, sign_imaginary);
  store(output + 2 * parts, logarithm, 0);
}
