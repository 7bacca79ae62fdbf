#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "ricci/display.hpp"
#include "ricci/export.hpp"

namespace ricci {

/// A place in source text.
struct Position {
  std::string file;
  std::size_t line = 0;    ///< Counted from 1.
  std::size_t column = 0;  ///< Counted from 1, in Unicode code points.
  std::string excerpt;     ///< Two lines: the source line, clipped if long, and a mark under the place.
};

/// Some words about a place.
struct Note {
  Position position;
  std::string text;
};

/// What helps to understand an error, beyond its message and position.
struct Diagnosis {
  std::vector<Note> operands;  ///< What each is, as in `float64 (2, 3)`.
  std::string excerpt;      ///< If not empty, it marks the operands, and is shown in place of the position's.
  std::vector<Note> calls;  ///< The calls that led there, innermost first, each with its function's name.
  std::size_t calls_left_out = 0;  ///< Between the last of those and the one before it.
  std::string hint;                ///< What to write instead.
};

/// What every failed evaluation throws. `what()` is the message without the position.
class RICCI_API Error : public std::runtime_error {
 public:
  enum class Kind : std::uint8_t {
    syntax,      ///< The text is not a program.
    incomplete,  ///< The text ends inside a construct, so more text could make it a program.
    name,        ///< An unknown name, attribute or key.
    type,        ///< A value of the wrong kind or dtype, or a call that does not fit its function.
    shape,       ///< Shapes or axes that do not fit.
    value,       ///< A value out of range, a failed `assert`, or a call of `error`.
    file,        ///< A file that cannot be read, written or understood, or that the options forbid.
    device,      ///< A device that is missing or failed, or tensors on two devices.
    limit,       ///< A limit on memory, size or depth was passed.
    cancelled,   ///< A stop was requested, or a deadline passed.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const noexcept { return kind_; }

  /// Where the error arose, or null if it has no place in any source text.
  [[nodiscard]] const Position* position() const noexcept { return position_.get(); }
  void set_position(Position position);

  /// Null if there is none.
  [[nodiscard]] const Diagnosis* diagnosis() const noexcept { return diagnosis_.get(); }
  void set_diagnosis(Diagnosis diagnosis);

  /// `FILE:LINE:COLUMN: error: MESSAGE`, the excerpt and the diagnosis, without a final newline.
  [[nodiscard]] std::string report() const { return report(Display()); }
  [[nodiscard]] std::string report(const Display& display) const;

 private:
  Kind kind_;
  std::shared_ptr<const Position> position_;
  std::shared_ptr<const Diagnosis> diagnosis_;
};

/// Thrown when an evaluation's stop token is triggered.
class RICCI_API Cancelled : public Error {
 public:
  Cancelled() : Cancelled("cancelled") {}

 protected:
  explicit Cancelled(const std::string& message) : Error(Kind::cancelled, message) {}
};

/// Thrown when an evaluation is cancelled by its deadline.
class RICCI_API DeadlineExceeded : public Cancelled {
 public:
  DeadlineExceeded() : Cancelled("the deadline has passed") {}
};

}  // namespace ricci
