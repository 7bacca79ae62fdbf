#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace ricci::core {

/// A size as people read it: `512 B`, `1.5 GiB`.
std::string format_bytes(std::size_t bytes);

enum class Residence : std::uint8_t { host, device };

/// Counts the bytes that a session's values hold, and refuses those past its limit. Thread-safe.
class MemoryBudget {
 public:
  /// `cap` bounds host and device bytes together. Host bytes are also bounded by the machine's memory.
  explicit MemoryBudget(std::optional<std::size_t> cap = std::nullopt);

  /// Fails with a limit error, counting nothing, if the bytes do not fit.
  void take(std::size_t bytes, Residence residence);
  void give_back(std::size_t bytes, Residence residence) noexcept;

  [[nodiscard]] std::size_t live() const { return live_; }
  [[nodiscard]] std::size_t peak() const { return peak_; }

  /// How many more bytes `take` would grant.
  [[nodiscard]] std::size_t room(Residence residence = Residence::host) const;

 private:
  std::size_t cap_;
  std::size_t machine_;
  std::atomic<std::size_t> live_ = 0;
  std::atomic<std::size_t> live_on_devices_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

using BudgetPtr = std::shared_ptr<MemoryBudget>;

/// Bytes counted against a budget for as long as this lives.
class Charge {
 public:
  Charge() = default;
  Charge(BudgetPtr budget, std::size_t bytes, Residence residence = Residence::host);
  Charge(Charge&& other) noexcept;
  Charge& operator=(Charge&& other) noexcept;
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge();

  /// Fails, leaving the charge as it was, if the budget has no room. Call it before growing the object.
  void resize(std::size_t bytes);

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  BudgetPtr budget_;
  std::size_t bytes_ = 0;
  Residence residence_ = Residence::host;
};

}  // namespace ricci::core
