// What fmt's own library would hold. Debian has no static one, and as a header alone fmt costs
// every file that formats a message about five seconds of compiling.

#include <fmt/format-inl.h>

namespace fmt {

// Which of the two namespaces has locale_ref depends on the version.
using namespace detail;

template dragonbox::decimal_fp<float> detail::dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> detail::dragonbox::to_decimal(double) noexcept;
#if FMT_VERSION < 120000
template locale_ref::locale_ref(const std::locale&);
#endif
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> detail::thousands_sep_impl<char>(locale_ref);
template char detail::decimal_point_impl<char>(locale_ref);

}  // namespace fmt
