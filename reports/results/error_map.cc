#include "reports/results/error_map.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

namespace assay::reports {
namespace {

using Offsets = std::span<const std::int64_t>;

constexpr std::int64_t kMostBins = 32;
/// A pattern is named only if scattered errors would form it less often than this.
constexpr double kMostChance = 0.01;

/// One axis of a tensor, cut into at most kMostBins bins of equal width, but for the last.
struct BinnedAxis {
  std::int64_t index_of(std::int64_t offset) const { return offset / stride % size; }
  /// How far the element is from the nearer end.
  std::int64_t depth_of(std::int64_t offset) const {
    return std::min(index_of(offset), size - 1 - index_of(offset));
  }
  std::int64_t bin_width() const { return (size + kMostBins - 1) / kMostBins; }
  std::int64_t bins() const { return (size + bin_width() - 1) / bin_width(); }
  std::int64_t bin_of(std::int64_t offset) const { return index_of(offset) / bin_width(); }
  /// The share of the tensor that lies in `bin`.
  double share_of(std::int64_t bin) const {
    return fraction(std::min(bin_width(), size - bin * bin_width()));
  }
  double fraction(std::int64_t indices) const {
    return static_cast<double>(indices) / static_cast<double>(size);
  }

  int number = 0;
  std::int64_t size = 1;
  std::int64_t stride = 1;
};

class ErrorMapper {
 public:
  ErrorMapper(std::span<const std::int64_t> shape, Offsets offsets)
      : axes_(shape.size()), offsets_(offsets) {
    for (int i = static_cast<int>(shape.size()) - 1; i >= 0; --i) {
      axes_[i] = {.number = i, .size = shape[i], .stride = flat_.size};
      flat_.size *= shape[i];
    }
  }

  ErrorMap map() const {
    ErrorMap map{.pattern = pattern()};
    for (const BinnedAxis& axis : axes_) map.axes.push_back(shade({}, axis).front());
    if (const std::vector<BinnedAxis> plane = most_telling_axes(); plane.size() == 2) {
      map.plane_axes = {plane[0].number, plane[1].number};
      map.plane = shade(plane[0], plane[1]);
    }
    return map;
  }

 private:
  std::vector<std::string> shade(const BinnedAxis& rows, const BinnedAxis& columns) const {
    std::vector<double> counts(rows.bins() * columns.bins());
    for (const std::int64_t offset : offsets_) {
      ++counts[rows.bin_of(offset) * columns.bins() + columns.bin_of(offset)];
    }
    std::vector<std::string> lines(rows.bins());
    for (std::int64_t row = 0; row < rows.bins(); ++row) {
      for (std::int64_t column = 0; column < columns.bins(); ++column) {
        const double elements = std::round(static_cast<double>(flat_.size) * rows.share_of(row) *
                                           columns.share_of(column));
        const double ninths = 9 * counts[row * columns.bins() + column] / elements;
        lines[row] += static_cast<char>('0' + static_cast<int>(std::ceil(ninths)));
      }
    }
    return lines;
  }

  /// From 0, if the errors are spread evenly along the axis, towards 2.
  double unevenness(const BinnedAxis& axis) const {
    std::vector<double> counts(axis.bins());
    for (const std::int64_t offset : offsets_) ++counts[axis.bin_of(offset)];
    double distance = 0;
    for (std::int64_t bin = 0; bin < axis.bins(); ++bin) {
      distance += std::abs(counts[bin] / static_cast<double>(offsets_.size()) - axis.share_of(bin));
    }
    return distance;
  }

  /// Up to two, in the tensor's order.
  std::vector<BinnedAxis> most_telling_axes() const {
    std::vector<std::pair<double, int>> ranking;
    for (const BinnedAxis& axis : axes_) {
      if (axis.size > 1) ranking.emplace_back(unevenness(axis), axis.number);
    }
    if (ranking.size() < 2) return {};
    std::sort(ranking.begin(), ranking.end(), std::greater());
    const auto [first, second] = std::minmax(ranking[0].second, ranking[1].second);
    return {axes_[first], axes_[second]};
  }

  /// Whether it is telling that all errors lie in one of `regions` regions of this share.
  bool is_telling(double share, std::int64_t regions = 1) const {
    return static_cast<double>(regions) * std::pow(share, offsets_.size()) < kMostChance;
  }

  /// Whether `first` is where whole vectors of some width end.
  bool starts_vector_tail(const BinnedAxis& axis, std::int64_t first) const {
    for (std::int64_t width = 4; width <= 64 && width < axis.size; width *= 2) {
      if (first == axis.size - axis.size % width)
        return is_telling(axis.fraction(axis.size - first));
    }
    return false;
  }

  std::int64_t edge_width(const BinnedAxis& a, const BinnedAxis& b) const {
    std::int64_t depth = 0;
    for (const std::int64_t offset : offsets_) {
      depth = std::max(depth, std::min(a.depth_of(offset), b.depth_of(offset)));
    }
    return depth + 1;
  }

  static bool is_thin(std::int64_t width, const BinnedAxis& axis) {
    return axis.size > 2 && width <= std::max<std::int64_t>(axis.size / 4, 1);
  }

  std::string pattern_along(const BinnedAxis& axis) const {
    std::int64_t first = axis.size;
    std::int64_t last = 0;
    for (const std::int64_t offset : offsets_) {
      first = std::min(first, axis.index_of(offset));
      last = std::max(last, axis.index_of(offset));
    }
    const bool is_innermost = axis.number + 1 == std::ssize(axes_);
    const std::string along = fmt::format("of {} along axis {}", axis.size, axis.number);
    if (is_innermost && starts_vector_tail(axis, first)) {
      return fmt::format("a vector tail: the last {} {}", axis.size - first, along);
    }
    const bool is_one_index = first == last && is_telling(axis.fraction(1), axis.size);
    if (is_one_index && is_innermost) return fmt::format("one channel: index {} {}", first, along);
    if (is_thin(last + 1, axis) && is_telling(axis.fraction(last + 1), 2)) {
      return fmt::format("an edge: the first {} {}", last + 1, along);
    }
    if (is_thin(axis.size - first, axis) && is_telling(axis.fraction(axis.size - first), 2)) {
      return fmt::format("an edge: the last {} {}", axis.size - first, along);
    }
    if (is_one_index) return fmt::format("one slice: index {} {}", first, along);
    const std::int64_t width = edge_width(axis, axis);
    if (is_thin(width, axis) && is_telling(axis.fraction(2 * width))) {
      return fmt::format("both edges: the outer {} {}", width, along);
    }
    return "";
  }

  /// The frame of an image, which no one axis shows.
  std::string border_pattern() const {
    for (std::size_t i = 0; i + 1 < axes_.size(); ++i) {
      const BinnedAxis& rows = axes_[i];
      const BinnedAxis& columns = axes_[i + 1];
      const std::int64_t width = edge_width(rows, columns);
      const double inside = (1 - rows.fraction(2 * width)) * (1 - columns.fraction(2 * width));
      if (is_thin(width, rows) && is_thin(width, columns) && is_telling(1 - inside)) {
        return fmt::format("the edges: a border {} wide along axes {} and {}", width, i, i + 1);
      }
    }
    return "";
  }

  std::string pattern() const {
    if (std::ssize(offsets_) == flat_.size) return "";
    if (starts_vector_tail(flat_, offsets_.front())) {
      return fmt::format("a vector tail: the last {} of {} elements", flat_.size - offsets_.front(),
                         flat_.size);
    }
    if (offsets_.size() == 1) return "";
    std::vector<std::string> found;
    for (const BinnedAxis& axis : axes_) {
      if (std::string text = pattern_along(axis); !text.empty()) found.push_back(std::move(text));
    }
    return found.empty() ? border_pattern() : fmt::to_string(fmt::join(found, "; "));
  }

  std::vector<BinnedAxis> axes_;
  BinnedAxis flat_;  // The whole tensor as one axis.
  Offsets offsets_;
};

}  // namespace

ErrorMap map_errors(std::span<const std::int64_t> shape, std::span<const std::int64_t> offsets) {
  return ErrorMapper(shape, offsets).map();
}

}  // namespace assay::reports
