#include "session/io/value_files.hpp"

#include <algorithm>
#include <set>

#include "eval/containers.hpp"
#include "eval/environment.hpp"
#include "eval/tensor/tensor.hpp"
#include "session/io/files.hpp"
#include "session/io/large_npy.hpp"
#include "session/io/png.hpp"

namespace ricci::core {
namespace {

namespace fs = std::filesystem;

Value value_of(Context& context, Array array) {
  return from_host(context, std::move(array), context.environment().default_device());
}

Value value_of(Context& context, Entries entries) {
  auto dict = std::make_shared<Dict>(context.budget());
  for (Entry& entry : entries) {
    context.poll();
    dict->set(entry.key, entry.strings ? Value(entry.strings) : value_of(context, std::move(entry.array)));
  }
  return dict;
}

Array array_of(Context& context, const Value& value) {
  return to_host(context, to_tensor(context, value));
}

bool is_string(const Value& value) {
  return value.is<StringPtr>();
}

/// Turns nested dicts and tuples into entries, joining their keys and positions with dots.
class Flattener {
 public:
  /// In a table, a tuple is a column, and may hold strings.
  Flattener(Context& context, bool is_table)
      : context_(context), is_table_(is_table), charge_(context.budget(), 0) {}

  Entries flatten(const Dict& dict) && {
    add_entries(dict);
    return std::move(entries_);
  }

 private:
  void add_entries(const Dict& dict) {
    for (std::size_t index = 0; index < dict.size(); ++index) {
      add(dict.keys()[index], dict.values().items()[index]);
    }
  }

  /// Recursion is bounded by max_container_depth.
  void add(std::string_view name, const Value& value) {
    context_.poll();
    const std::size_t prefix = key_.size();
    key_ += name;
    if (const auto* dict = value.get_if<DictPtr>(); dict != nullptr && (*dict)->size() > 0) {
      key_ += '.';
      add_entries(**dict);
    } else if (const auto* tuple = value.get_if<TuplePtr>();
               tuple != nullptr && has_separate_items(**tuple)) {
      key_ += '.';
      for (std::size_t index = 0; index < (*tuple)->size(); ++index) {
        add(std::to_string(index), (*tuple)->items()[index]);
      }
    } else {
      naming_the_entry(key_, [&] { add_leaf(value); });
    }
    key_.resize(prefix);
  }

  [[nodiscard]] bool has_separate_items(const Tuple& tuple) const {
    const auto is_plain = [](const Value& item) { return item.is_number() || is_string(item); };
    return !is_table_ && !std::ranges::all_of(tuple.items(), is_plain);
  }

  void add_leaf(const Value& value) {
    constexpr std::size_t copies = 4;
    charge_.resize(charge_.bytes() + Entry::overhead_bytes + copies * key_.size());
    if (!keys_.insert(key_).second) {
      fail(ErrorKind::value, "two entries have that key once nested keys are joined with dots; rename one");
    }
    if (!is_utf8(key_)) {
      fail(ErrorKind::value, "its key is not valid UTF-8");
    }
    if (value.is<DictPtr>()) {
      fail(ErrorKind::value, "an empty dict would leave no trace in the file; remove it");
    }
    TuplePtr strings = strings_of(value);
    if (strings && !is_table_) {
      fail(ErrorKind::type, "only .csv, .tsv and .txt tables hold strings");
    }
    entries_.push_back({key_, strings ? Array{} : array_of(context_, value), strings});
  }

  /// Null unless the value is a string, or a tuple of them.
  [[nodiscard]] TuplePtr strings_of(const Value& value) const {
    if (is_string(value)) {
      return std::make_shared<Tuple>(context_.budget(), std::vector{value});
    }
    const auto* tuple = value.get_if<TuplePtr>();
    if (tuple == nullptr || std::ranges::none_of((*tuple)->items(), is_string)) {
      return nullptr;
    }
    if (!std::ranges::all_of((*tuple)->items(), is_string)) {
      fail(ErrorKind::type, "it mixes strings with other values; convert them with map(str, column)");
    }
    return *tuple;
  }

  Context& context_;
  bool is_table_;
  Charge charge_;
  std::string key_;
  std::set<std::string> keys_;
  Entries entries_;
};

void set_nested(Context& context, Dict& root, std::string_view key, const Value& value) {
  const auto levels = static_cast<std::size_t>(std::ranges::count(key, '.'));
  require_nesting_room(value, levels + 1);
  const std::size_t dot = key.find('.');
  const std::string_view name = key.substr(0, dot);
  const Value* held = root.find(name);
  if (held != nullptr && (levels == 0 || !held->is<DictPtr>())) {
    fail(ErrorKind::value, "{} would be both a tensor and a dict", quote_key(name));
  }
  if (levels == 0) {
    root.set(name, value);
    return;
  }
  const DictPtr inner = held != nullptr ? held->as<DictPtr>() : std::make_shared<Dict>(context.budget());
  set_nested(context, *inner, key.substr(dot + 1), value);
  root.set(name, inner);  // Even if it is there already, since it may have grown deeper.
}

}  // namespace

Value ValueFiles::load(Context& context, const fs::path& path, const TableOptions& options) {
  const bool is_plain = !options.delimiter && !options.decimal && !options.skip_rows;
  if (is_plain && context.environment().default_device() == Device{}) {
    const std::size_t affordable = context.budget()->room() / 8 * 7;  // The rest is to work in.
    if (NodePtr large = open_large_npy(path, affordable, context.stop())) {
      return large;
    }
  }
  return std::visit([&](auto contents) { return value_of(context, std::move(contents)); },
                    load_file(path, with_threads(options), *allocator_, context.stop()));
}

Value ValueFiles::load_table(Context& context, const fs::path& path, const TableOptions& options) {
  return value_of(context, load_columns(path, with_threads(options), *allocator_, context.stop()));
}

Value ValueFiles::load_raw(Context& context, const fs::path& path, const RawLayout& layout) {
  return value_of(context, load_raw_file(path, layout, *allocator_, context.stop()));
}

void ValueFiles::save(Context& context, const fs::path& path, const Value& value) {
  const Contents contents = naming_the_file("save", path, [&]() -> Contents {
    if (const auto* dict = value.get_if<DictPtr>()) {
      return Flattener(context, names_text_table(path)).flatten(**dict);
    }
    return array_of(context, value);
  });
  save_file(path, contents, context.stop());
}

void ValueFiles::save_raw(Context& context, const fs::path& path, const Value& value) {
  save_raw_file(path, naming_the_file("save", path, [&] { return array_of(context, value); }),
                context.stop());
}

void ValueFiles::save_text(Context& context, const fs::path& path, std::string_view text) {
  save_bytes(path, text, context.stop());
}

std::string ValueFiles::png_bytes(Context& context, const Array& image) {
  return encode_png(image, context.stop());
}

DictPtr nest_at_dots(Context& context, const Dict& flat) {
  auto nested = std::make_shared<Dict>(context.budget());
  for (std::size_t index = 0; index < flat.size(); ++index) {
    context.poll();
    const std::string& key = flat.keys()[index];
    naming_the_entry(key, [&] { set_nested(context, *nested, key, flat.values().items()[index]); });
  }
  return nested;
}

}  // namespace ricci::core
