#pragma once

#include <concepts>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ricci/tensor.hpp"
#include "ricci/value.hpp"

namespace ricci {

namespace core {
struct TensorData;
}

/// What a variable or an argument is given: a Value, a number, a text, or a Tensor.
class RICCI_API Input {
 public:
  /// None.
  Input() = default;

  Input(Value value) : value_(std::move(value)) {}

  template <class T>
  requires Numeric<T> || Text<T> || std::same_as<T, Number> Input(const T& plain) : value_(plain) {}

  /// Shares the elements, which no program writes and the host must not while an evaluation reads them.
  /// Disposing of the handle does not affect it.
  Input(const Tensor& tensor);

 private:
  friend struct core::Boundary;

  Value value_;
  std::shared_ptr<const core::TensorData> tensor_;
};

/// A caller's variables. Implement it to supply them only when a program needs them.
class RICCI_API IVars {
 public:
  virtual ~IVars() = default;

  /// Asked for each name that the program uses without having assigned it, functions' too, at most once an
  /// evaluation and on the evaluation's thread. It should be quick. An exception fails the evaluation.
  [[nodiscard]] virtual std::optional<Input> find(std::string_view name) const = 0;

  /// For suggestions after an unknown name.
  [[nodiscard]] virtual std::vector<std::string> names() const { return {}; }
};

/// Variables in a map: `Vars{{"x", 2.5}, {"w", tensor}}`. Inside a `co_await` expression g++ 12.2 compiles no
/// such list ("array used as initializer"): there write `Vars().set("x", 2.5).set("w", tensor)`.
class RICCI_API Vars final : public IVars {
 public:
  Vars() = default;
  Vars(std::initializer_list<std::pair<const std::string, Input>> entries) : entries_(entries) {}

  Vars& set(std::string name, Input value);

  [[nodiscard]] std::optional<Input> find(std::string_view name) const override;
  [[nodiscard]] std::vector<std::string> names() const override;

 private:
  std::map<std::string, Input, std::less<>> entries_;
};

/// The variables that an evaluation holds until it ends: a Vars, a shared IVars, or by default none at all.
class SharedVars {
 public:
  SharedVars() = default;
  SharedVars(Vars variables) : variables_(std::make_shared<const Vars>(std::move(variables))) {}

  template <std::derived_from<IVars> T>
  SharedVars(std::shared_ptr<T> variables) : variables_(std::move(variables)) {}

  [[nodiscard]] const std::shared_ptr<const IVars>& get() const { return variables_; }

 private:
  std::shared_ptr<const IVars> variables_;
};

}  // namespace ricci
