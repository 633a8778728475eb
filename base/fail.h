#pragma once

#include <fmt/format.h>

#include <concepts>
#include <new>
#include <string>
#include <string_view>

#include "base/error.h"

namespace assay {

[[noreturn]] void throw_error(Error::Kind kind, fmt::string_view format,
                              fmt::format_args arguments);

/// Of kind kBadInput, since it says nothing of whether an op would have rejected its operands.
[[noreturn]] void throw_out_of_memory(std::string_view context);

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::kFailed, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::kUnsupported, format, fmt::make_format_args(args...));
}

template <class... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> format, Args&&... args) {
  throw_error(Error::Kind::kBadInput, format, fmt::make_format_args(args...));
}

/// Fails unless `condition` holds.
template <class... Args>
void require(bool condition, fmt::format_string<Args...> format, Args&&... args) {
  if (!condition) throw_error(Error::Kind::kFailed, format, fmt::make_format_args(args...));
}

/// Runs `action`, and puts `describe()` before the message of an Error that it throws. A failed
/// allocation becomes such an Error too.
template <class Describe, class Action>
decltype(auto) with_context(const Describe& describe, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    error.add_context(describe());
    throw;
  } catch (const std::bad_alloc&) {
    throw_out_of_memory(describe());
  }
}

enum class DType;
class Shape;
struct TensorName;

/// The types that fmt prints through their to_string().
template <class T>
concept Printable = std::same_as<T, DType> || std::same_as<T, Shape> || std::same_as<T, TensorName>;

}  // namespace assay

template <assay::Printable T>
struct fmt::formatter<T, char> : fmt::formatter<std::string> {
  auto format(const T& value, format_context& context) const {
    return formatter<std::string>::format(to_string(value), context);
  }
};

// From fmt 11 on, join() is in a header that would also print a Shape as any other range.
#if FMT_VERSION >= 110000
#include <fmt/ranges.h>

template <assay::Printable T>
struct fmt::is_range<T, char> : std::false_type {};
#endif

// fmt 12 deprecates a format string's conversion to its text.
#if FMT_VERSION >= 120000
namespace assay {

template <class... Args>
[[noreturn]] void throw_error(Error::Kind kind, fmt::fstring<Args...> format,
                              fmt::format_args arguments) {
  throw_error(kind, format.get(), arguments);
}

}  // namespace assay
#endif
