#include "session/io/safetensors_header.hpp"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/serialize.hpp>
#include <limits>
#include <set>
#include <utility>

#include "session/io/entry.hpp"

namespace ricci::core {
namespace {

namespace json = boost::json;

/// Takes the events of Boost.JSON's parser. A parsed document would hide a repeated key, and its memory would
/// escape the budget.
class RecordCollector {
 public:
  static constexpr std::size_t max_array_size = std::numeric_limits<std::size_t>::max();
  static constexpr std::size_t max_object_size = max_array_size;
  static constexpr std::size_t max_string_size = max_array_size;
  static constexpr std::size_t max_key_size = max_array_size;

  explicit RecordCollector(Charge& charge) : charge_(charge) {}

  std::vector<TensorRecord> take() { return std::move(records_); }

  bool on_object_begin(json::error_code& /*error*/) { return enter(depth_ <= in_header); }
  bool on_array_begin(json::error_code& /*error*/) { return enter(depth_ == in_record && field_ != dtype); }

  bool on_object_end(std::size_t /*size*/, json::error_code& /*error*/) {
    if (--depth_ == in_header && !skipping_) {
      finish_record();
    }
    return true;
  }

  bool on_array_end(std::size_t /*size*/, json::error_code& /*error*/) {
    --depth_;
    return true;
  }

  bool on_key_part(json::string_view part, std::size_t /*size*/, json::error_code& /*error*/) {
    constexpr std::size_t copies = 4;
    charge_.resize(charge_.bytes() + copies * part.size());
    key_ += part;
    return true;
  }

  bool on_key(json::string_view part, std::size_t size, json::error_code& error) {
    on_key_part(part, size, error);
    if (depth_ == in_header) {
      start_record();
    } else if (depth_ == in_record && !skipping_) {
      start_field();
    }
    key_.clear();
    return true;
  }

  bool on_string_part(json::string_view part, std::size_t size, json::error_code& /*error*/) {
    constexpr std::size_t longest_dtype = 32;
    if (reads(depth_ == in_record && field_ == dtype && size <= longest_dtype)) {
      records_.back().dtype += part;
    }
    return true;
  }

  bool on_string(json::string_view part, std::size_t size, json::error_code& error) {
    return on_string_part(part, size, error);
  }

  bool on_int64(std::int64_t number, json::string_view /*text*/, json::error_code& /*error*/) {
    Shape& list = field_ == shape ? shape_ : offsets_;
    if (reads(depth_ == in_list && number >= 0 && list.size() <= max_rank)) {
      list.push_back(number);
    }
    return true;
  }

  bool on_uint64(std::uint64_t /*number*/, json::string_view /*text*/, json::error_code& error) {
    return on_null(error);
  }
  bool on_double(double /*number*/, json::string_view /*text*/, json::error_code& error) {
    return on_null(error);
  }
  bool on_bool(bool /*truth*/, json::error_code& error) { return on_null(error); }
  bool on_null(json::error_code& /*error*/) { return !reads(false); }

  static bool on_document_begin(json::error_code& /*error*/) { return true; }
  static bool on_document_end(json::error_code& /*error*/) { return true; }
  static bool on_number_part(json::string_view /*text*/, json::error_code& /*error*/) { return true; }
  static bool on_comment_part(json::string_view /*text*/, json::error_code& /*error*/) { return true; }
  static bool on_comment(json::string_view /*text*/, json::error_code& /*error*/) { return true; }

 private:
  enum Depth : std::uint8_t { in_header = 1, in_record, in_list };
  enum Field : std::uint8_t { dtype, shape, data_offsets, unknown };
  static constexpr std::array<std::string_view, unknown> field_names{"dtype", "shape", "data_offsets"};

  /// Whether the value at hand is of interest. Fails if it is, but is not `expected` there.
  bool reads(bool expected) const {
    if (skipping_ || (depth_ >= in_record && field_ == unknown)) {
      return false;
    }
    if (!expected && depth_ == 0) {
      fail(ErrorKind::file, "its header is damaged: it is not a JSON object");
    }
    if (!expected) {
      refuse(depth_ == in_header ? "is not an object"
                                 : fmt::format("has an invalid {}", field_names.at(field_)));
    }
    return true;
  }

  bool enter(bool expected) {
    reads(expected);
    ++depth_;
    return true;
  }

  void start_record() {
    charge_.resize(charge_.bytes() + Entry::overhead_bytes);
    if (!keys_.insert(key_).second) {
      fail(ErrorKind::file, "it holds the key {} twice", quote_key(key_));
    }
    skipping_ = key_ == metadata_key;
    if (!skipping_) {
      records_.push_back({key_});
    }
  }

  void start_field() {
    field_ = static_cast<Field>(std::ranges::find(field_names, key_) - field_names.begin());
    if (field_ != unknown && std::exchange(seen_.at(field_), true)) {
      refuse(fmt::format("has {} twice", key_));
    }
  }

  void finish_record() {
    if (!seen_[dtype] || !seen_[shape] || offsets_.size() != 2) {
      refuse("needs a dtype, a shape and two data_offsets");
    }
    TensorRecord& record = records_.back();
    record.shape = std::exchange(shape_, {});
    record.begin = static_cast<std::size_t>(offsets_[0]);
    record.end = static_cast<std::size_t>(offsets_[1]);
    offsets_.clear();
    seen_ = {};
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    fail(ErrorKind::file, "its header is damaged: entry {} {}", quote_key(records_.back().key), fault);
  }

  Charge& charge_;
  std::vector<TensorRecord> records_;
  std::set<std::string> keys_;
  std::string key_;
  int depth_ = 0;
  bool skipping_ = false;
  Field field_ = unknown;
  std::array<bool, unknown> seen_{};
  Shape shape_;
  Shape offsets_;
};

}  // namespace

std::vector<TensorRecord> parse_safetensors_header(InputFile& file, std::size_t length, Charge& charge) {
  constexpr std::size_t chunk_bytes = std::size_t{64} << 10;
  json::basic_parser<RecordCollector> parser(json::parse_options{}, charge);
  do {
    const std::string chunk = file.read_up_to(std::min(chunk_bytes, length));
    if (chunk.size() < std::min(chunk_bytes, length)) {
      fail(ErrorKind::file, "it is cut short inside its header");
    }
    length -= chunk.size();
    json::error_code error;
    const std::size_t used =
        parser.done() ? 0 : parser.write_some(length > 0, chunk.data(), chunk.size(), error);
    if (error || chunk.find_first_not_of(" \t\r\n", used) != std::string::npos) {
      fail(ErrorKind::file, "its header is damaged: it is not valid JSON at {}",
           used < chunk.size() ? quote(std::string_view(chunk).substr(used)) : "its end");
    }
  } while (length > 0);
  return parser.handler().take();
}

std::string format_safetensors_header(std::span<const TensorRecord> records, const std::stop_token& stop) {
  std::string members;
  for (const TensorRecord& record : records) {
    throw_if_stopped(stop);
    std::string extents;
    for (const std::int64_t extent : record.shape) {
      extents += fmt::format("{}{}", extents.empty() ? "" : ",", extent);
    }
    members += fmt::format(R"({}{}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})",
                           members.empty() ? "" : ",", json::serialize(json::string_view(record.key)),
                           record.dtype, extents, record.begin, record.end);
  }
  return fmt::format("{{{}}}", members);
}

}  // namespace ricci::core
