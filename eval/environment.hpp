#pragma once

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

namespace ricci::core {

class ArrayAlgebra;
class CycleCollector;
class HostAlgebra;
class IFiles;
class Library;
class PlanCache;

/// All that evaluation needs from the layers that it may not include.
class IHost {
 public:
  virtual ~IHost() = default;

  /// Fails with a device error if there is no such device.
  virtual ArrayAlgebra& algebra(Device device) = 0;
  virtual HostAlgebra& host_algebra() = 0;
  virtual std::vector<Device> devices() = 0;

  virtual std::shared_ptr<Program> parse(std::string name, std::string text, NameTable& names,
                                         const std::stop_token& stop) = 0;

  /// The text of the built-ins that are written in Ricci.
  [[nodiscard]] virtual std::string_view prelude() const = 0;

  virtual void print(std::string_view text) = 0;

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

/// What the evaluations of one session share, apart from its variables.
class Environment {
 public:
  Environment(std::unique_ptr<IHost> host, BudgetPtr budget, Device default_device = {});
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  ~Environment();

  [[nodiscard]] IHost& host() const { return *host_; }
  [[nodiscard]] const BudgetPtr& budget() const { return budget_; }

  /// Where new tensors are made.
  [[nodiscard]] Device default_device() const { return default_device_; }

  [[nodiscard]] NameTable& names() { return names_; }
  [[nodiscard]] Library& library() const { return *library_; }
  [[nodiscard]] PlanCache& plans() const { return *plans_; }
  [[nodiscard]] CycleCollector& collector() const { return *collector_; }

  [[nodiscard]] ArrayAlgebra& algebra(Device device) const { return host_->algebra(device); }

  /// The identities of the files whose import has begun or finished.
  [[nodiscard]] std::set<std::filesystem::path>& imported() { return imported_; }

  /// Empty until the first seed or draw.
  [[nodiscard]] std::optional<RandomStream>& random() { return random_; }

  /// The shape with which each symbol was last declared.
  [[nodiscard]] std::map<std::string, Shape, std::less<>>& symbol_shapes() { return symbol_shapes_; }

  /// A Level above all that are in use.
  [[nodiscard]] std::uint64_t new_level() { return ++last_level_; }

  /// Parses and resolves.
  Resolved compile(std::string name, std::string text, const std::filesystem::path& folder,
                   const std::stop_token& stop);

  Resolved compile_file(const std::filesystem::path& file, const std::stop_token& stop);

 private:
  std::unique_ptr<IHost> host_;
  BudgetPtr budget_;
  Device default_device_;
  NameTable names_;
  std::set<std::filesystem::path> imported_;
  std::optional<RandomStream> random_;
  std::map<std::string, Shape, std::less<>> symbol_shapes_;
  std::uint64_t last_level_ = 1;
  std::unique_ptr<Library> library_;
  std::unique_ptr<PlanCache> plans_;
  std::unique_ptr<CycleCollector> collector_;
};

}  // namespace ricci::core
