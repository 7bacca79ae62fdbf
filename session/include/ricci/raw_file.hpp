#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "ricci/tensor.hpp"

namespace ricci {

/// A file of tensors' bytes, little-endian and in C order, with nothing between them. Use it from one thread
/// at a time. Its failures are Errors of kind `file`, which name it unless it is closed.
class RICCI_API RawFile {
 public:
  enum class Mode : std::uint8_t {
    read,
    write,   ///< Creates it, or empties it. It can be read too.
    update,  ///< Creates it, or keeps what it holds. It can be read too.
  };

  enum class Origin : std::uint8_t { start, current, end };

  explicit RawFile(const std::filesystem::path& path, Mode mode = Mode::read);
  RawFile(RawFile&& other) noexcept;
  RawFile& operator=(RawFile&& other) noexcept;
  ~RawFile();

  /// If too few bytes are left, it throws and does not move.
  [[nodiscard]] Tensor read(DType dtype, const Extents& shape);

  /// Likewise, into the elements of a tensor, which a failure leaves as they were.
  void read(const Tensor& target);

  void write(const Tensor& tensor);

  // In bytes. Writing past the end leaves zeros before it.
  void seek(std::int64_t offset, Origin origin = Origin::start);
  [[nodiscard]] std::int64_t position() const;
  [[nodiscard]] std::int64_t size() const;

  /// Reports a write that the system lost, which the destructor cannot. Closing again does nothing.
  void close();
  [[nodiscard]] bool is_open() const noexcept { return state_ != nullptr; }

 private:
  struct State;

  [[nodiscard]] State& state() const;

  std::unique_ptr<State> state_;
};

}  // namespace ricci
