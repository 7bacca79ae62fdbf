#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "algebra/array.hpp"
#include "algebra/device.hpp"
#include "expr/resolve.hpp"
#include "ricci/display.hpp"

namespace ricci::core {

class ArrayAlgebra;
class CycleCollector;
class HostAlgebra;
class IFiles;
class ITracer;
class Library;
class PlanCache;
struct Gauges;
struct IntervalModule;

/// All that evaluation needs from the layers that it may not include. Thread-safe.
class IHost {
 public:
  virtual ~IHost() = default;

  /// Fails with a device error if there is no such device.
  virtual ArrayAlgebra& algebra(Device device) = 0;
  virtual HostAlgebra& host_algebra() = 0;
  virtual const IntervalModule& intervals() = 0;
  virtual std::vector<Device> devices() = 0;

  /// Those that have been given work, which may still be running. The CPU's never is.
  virtual std::vector<Device> devices_in_use() = 0;

  virtual std::shared_ptr<Program> parse(std::string name, std::string text, NameTable& names,
                                         const BudgetPtr& budget, const std::stop_token& stop) = 0;

  /// The text of the built-ins that are written in Ricci.
  [[nodiscard]] virtual std::string_view prelude() const = 0;

  virtual void print(std::string_view text) = 0;

  /// Where what is printed goes, as it is now.
  virtual Display display() = 0;

  /// Fails with a file error where programs may not use files.
  virtual std::string read_source(const std::filesystem::path& path) = 0;

  virtual IFiles& files() = 0;
};

/// Where a session is in a stream of random words.
struct RandomStream {
  std::uint64_t key = 0;
  std::uint64_t position = 0;
};

/// The path that an `import` statement names.
std::filesystem::path imported_file(const Program& importer, const SyntaxNode& import);

/// The same for every path to one file.
std::filesystem::path file_identity(const std::filesystem::path& file);

/// What one evaluation has in place of its session's usual ways.
struct Overrides {
  std::function<void(std::string_view)> print;

  /// Gives the random stream, when one is first needed.
  std::function<std::optional<RandomStream>()> first_stream;

  bool forbids_files = false;
  bool forbids_unchecked = false;  ///< See `can_check`.
  ITracer* tracer = nullptr;
  Gauges* gauges = nullptr;
};

/// What an evaluation needs apart from its variables. One thread at a time may use it, but any number may
/// make and use *branches* of it, which share its names, library and plans.
class Environment {
 public:
  Environment(std::unique_ptr<IHost> host, BudgetPtr budget, Device default_device = {});

  /// A branch of `trunk`, which may have a host of its own, on the same budget.
  explicit Environment(std::shared_ptr<Environment> trunk, std::shared_ptr<IHost> host = nullptr);

  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment();

  /// Null unless it is a branch.
  [[nodiscard]] const std::shared_ptr<Environment>& trunk() const { return trunk_; }

  [[nodiscard]] IHost& host() const { return *host_; }
  [[nodiscard]] const BudgetPtr& budget() const { return budget_; }

  /// Where new tensors are made.
  [[nodiscard]] Device default_device() const { return default_device_; }

  /// For this one, and for the branches that are made from now on.
  void set_default_device(Device device) { default_device_ = device; }

  [[nodiscard]] NameTable& names();
  [[nodiscard]] Library& library() const;
  [[nodiscard]] PlanCache& plans() const;
  [[nodiscard]] CycleCollector& collector() const { return *collector_; }

  [[nodiscard]] ArrayAlgebra& algebra(Device device) const { return host_->algebra(device); }

  [[nodiscard]] Overrides& overrides() { return overrides_; }
  void print(std::string_view text) const;
  [[nodiscard]] IFiles& files() const;

  /// The identities of the files whose import has begun or finished.
  [[nodiscard]] std::set<std::filesystem::path>& imported() { return imported_; }

  /// Empty until the first seed or draw.
  [[nodiscard]] std::optional<RandomStream>& random();

  /// The shape with which each symbol was last declared.
  [[nodiscard]] std::map<std::string, Shape, std::less<>>& symbol_shapes() { return symbol_shapes_; }

  /// Takes what `other` knows of imports and symbols, to go on from its variables.
  void inherit(const Environment& other);

  /// A Level above all that are in use, and above `floor`, which may be another session's.
  [[nodiscard]] std::uint64_t new_level(std::uint64_t floor = 0);

  /// Parses and resolves.
  Resolved compile(std::string name, std::string text, const std::filesystem::path& folder,
                   const std::stop_token& stop);

  Resolved compile_file(const std::filesystem::path& file, const std::stop_token& stop);

 private:
  struct Shared;

  std::shared_ptr<Environment> trunk_;
  std::shared_ptr<IHost> host_;
  BudgetPtr budget_;
  std::atomic<Device> default_device_;
  std::shared_ptr<Shared> shared_;
  Overrides overrides_;
  std::set<std::filesystem::path> imported_;
  std::optional<RandomStream> random_;
  std::map<std::string, Shape, std::less<>> symbol_shapes_;
  std::unique_ptr<CycleCollector> collector_;
};

}  // namespace ricci::core
