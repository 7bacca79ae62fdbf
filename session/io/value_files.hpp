#pragma once

#include <memory>

#include "algebra/allocator.hpp"
#include "eval/files.hpp"

namespace ricci::core {

/// Between the values of the language and the contents of files.
class ValueFiles final : public IFiles {
 public:
  explicit ValueFiles(std::shared_ptr<Allocator> allocator) : allocator_(std::move(allocator)) {}

  Value load(Context& context, const std::filesystem::path& path, const TableOptions& options) override;
  Value load_table(Context& context, const std::filesystem::path& path, const TableOptions& options) override;
  Value load_raw(Context& context, const std::filesystem::path& path, const RawLayout& layout) override;
  void save(Context& context, const std::filesystem::path& path, const Value& value) override;
  void save_raw(Context& context, const std::filesystem::path& path, const Value& value) override;

 private:
  std::shared_ptr<Allocator> allocator_;
};

/// Undoes the joining of keys: `a.b` becomes the entry `b` of a dict at `a`.
DictPtr nest_at_dots(Context& context, const Dict& flat);

}  // namespace ricci::core
