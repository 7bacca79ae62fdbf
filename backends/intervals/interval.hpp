#pragma once

#include <mpfi.h>

namespace ricci::core::intervals {

/// MPFR keeps constants for each thread, and would leak them at its end.
struct CacheOfThread {
  CacheOfThread() = default;
  CacheOfThread(const CacheOfThread&) = delete;
  CacheOfThread& operator=(const CacheOfThread&) = delete;
  ~CacheOfThread() { mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); }
};

/// An MPFR number.
class Float {
 public:
  explicit Float(mpfr_prec_t bits) { mpfr_init2(&number_, bits); }
  Float(const Float&) = delete;
  Float& operator=(const Float&) = delete;
  ~Float() { mpfr_clear(&number_); }

  operator mpfr_ptr() { return &number_; }

 private:
  __mpfr_struct number_{};
};

/// An MPFI interval that holds every real value that an expression takes. It is empty if there is none.
class Interval {
 public:
  /// Empty.
  explicit Interval(mpfr_prec_t bits) { mpfi_init2(&ends_, bits); }
  Interval(mpfr_prec_t bits, double low, double high) : Interval(bits) { mpfi_interv_d(&ends_, low, high); }
  Interval(const Interval& other) : Interval(other.bits()) { *this = other; }
  ~Interval() { mpfi_clear(&ends_); }

  Interval& operator=(const Interval& other) {
    if (this != &other) {
      mpfi_set(&ends_, other);
      may_be_undefined = other.may_be_undefined;
    }
    return *this;
  }

  operator mpfi_ptr() { return &ends_; }
  operator mpfi_srcptr() const { return &ends_; }

  [[nodiscard]] mpfr_prec_t bits() const { return mpfi_get_prec(&ends_); }
  [[nodiscard]] mpfr_srcptr low() const { return &ends_.left; }
  [[nodiscard]] mpfr_srcptr high() const { return &ends_.right; }

  [[nodiscard]] bool is_empty() const { return mpfi_nan_p(&ends_) != 0; }
  [[nodiscard]] bool is_point() const { return mpfr_equal_p(low(), high()) != 0; }
  [[nodiscard]] bool is_bounded() const { return mpfi_bounded_p(&ends_) != 0; }
  [[nodiscard]] bool has_zero() const { return mpfi_has_zero(&ends_) != 0; }
  [[nodiscard]] bool is_zero() const { return is_point() && has_zero(); }

  /// Whether the expression may also be NaN, at some of the points that it was computed for.
  bool may_be_undefined = false;

 private:
  __mpfi_struct ends_{};
};

}  // namespace ricci::core::intervals
