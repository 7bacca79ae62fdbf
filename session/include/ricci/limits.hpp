#pragma once

#include <chrono>
#include <concepts>
#include <memory>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>

namespace ricci {
namespace detail {

/// A T, as a member of options that may be written in braces inside a `co_await` expression. There g++ 12.2
/// duplicates each member's bytes, and destroys both. The duplicate knows itself by its address, and owns
/// nothing; so a Field is copied and never moved from.
template <class T>
class Field : public T {
 public:
  Field() = default;
  Field(const Field& other) : T(static_cast<const T&>(other)) {}

  template <class Given>
  requires(!std::same_as<std::remove_cvref_t<Given>, Field> && std::convertible_to<Given, T>)
      Field(Given&& given)  // NOLINT(*-forwarding-reference-overload)
      : T(std::forward<Given>(given)) {}

  Field& operator=(const Field& other) {  // NOLINT(*-self-assignment): T handles it.
    T::operator=(static_cast<const T&>(other));
    return *this;
  }

  ~Field() {
    if (home_ != this) {
      std::construct_at<T>(this);
    }
  }

 private:
  const Field* home_ = this;
};

}  // namespace detail

using Deadline = std::chrono::steady_clock::time_point;

/// The deadline that is that long from now.
inline Deadline after(std::chrono::steady_clock::duration time) {
  const Deadline now = std::chrono::steady_clock::now();
  return time < Deadline::max() - now ? now + time : Deadline::max();
}

/// What may end a call early. It then throws Cancelled, or its subclass DeadlineExceeded.
struct Limits {
  detail::Field<std::stop_token> stop{};
  std::optional<Deadline> deadline{};
};

}  // namespace ricci
