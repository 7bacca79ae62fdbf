#include "algebra/budget.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "algebra/error.hpp"

namespace ricci::core {

std::string format_bytes(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto amount = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) {
    amount /= 1024;
  }
  return fmt::format("{:.4g} {}", amount, units.at(unit));
}

MemoryBudget::MemoryBudget(std::optional<std::size_t> cap)
    : cap_(cap.value_or(std::numeric_limits<std::size_t>::max())),
      machine_(static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))) {}

std::size_t MemoryBudget::room(Residence residence) const {
  const std::size_t live = live_;
  const std::size_t under_cap = cap_ - std::min(cap_, live);
  if (residence == Residence::device) {
    return under_cap;
  }
  const std::size_t on_host = live - std::min<std::size_t>(live, live_on_devices_);
  return std::min(under_cap, machine_ - std::min(machine_, on_host));
}

void MemoryBudget::take(std::size_t bytes, Residence residence) {
  std::size_t live = live_;
  do {
    if (bytes > room(residence)) {
      const std::size_t limit = residence == Residence::host ? std::min(cap_, machine_) : cap_;
      fail(ErrorKind::limit, "out of memory: {} more would pass the memory limit of {} ({} in use)",
           format_bytes(bytes), format_bytes(limit), format_bytes(live));
    }
  } while (!live_.compare_exchange_weak(live, live + bytes));
  if (residence == Residence::device) {
    live_on_devices_ += bytes;
  }
  std::size_t peak = peak_;
  while (peak < live + bytes && !peak_.compare_exchange_weak(peak, live + bytes)) {
  }
}

void MemoryBudget::give_back(std::size_t bytes, Residence residence) noexcept {
  live_ -= bytes;
  if (residence == Residence::device) {
    live_on_devices_ -= bytes;
  }
}

Charge::Charge(BudgetPtr budget, std::size_t bytes, Residence residence)
    : budget_(std::move(budget)), residence_(residence) {
  resize(bytes);
}

Charge::Charge(Charge&& other) noexcept
    : budget_(std::move(other.budget_)),
      bytes_(std::exchange(other.bytes_, 0)),
      residence_(other.residence_) {}

Charge& Charge::operator=(Charge&& other) noexcept {
  std::swap(budget_, other.budget_);
  std::swap(bytes_, other.bytes_);
  std::swap(residence_, other.residence_);
  return *this;
}

Charge::~Charge() {
  if (budget_) {
    budget_->give_back(bytes_, residence_);
  }
}

void Charge::resize(std::size_t bytes) {
  if (bytes > bytes_) {
    budget_->take(bytes - bytes_, residence_);
  } else if (bytes < bytes_) {
    budget_->give_back(bytes_ - bytes, residence_);
  }
  bytes_ = bytes;
}

}  // namespace ricci::core
