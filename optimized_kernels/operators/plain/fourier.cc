// Fourier transforms along the last axis, by Stockham's algorithm on a few lines at a time.

#include <complex>
#include <numbers>

#include "optimized_kernels/cpu/parallel.h"
#include "optimized_kernels/operators/families.h"
#include "optimized_kernels/operators/geometry.h"

namespace assay::optimized::plain {
namespace {

using Phasor = std::complex<float>;

/// One element of each of several lines.
struct Abreast {
  static constexpr int kLines = 4;
  using Lanes [[gnu::vector_size(kLines * sizeof(float))]] = float;

  Abreast operator+(const Abreast& z) const { return {real + z.real, imag + z.imag}; }
  Abreast operator-(const Abreast& z) const { return {real - z.real, imag - z.imag}; }
  Abreast operator*(Phasor z) const {
    return {real * z.real() - imag * z.imag(), real * z.imag() + imag * z.real()};
  }

  Lanes real;
  Lanes imag;
};

/// y[k] = Σ x[j] exp(±2πi jk / n)
class LineTransform {
 public:
  LineTransform(std::int64_t n, bool is_inverse) {
    for (std::int64_t k = 0; k < n; ++k) {
      // Whole quarter turns are exact.
      const double rest = static_cast<double>(4 * k % n) / static_cast<double>(n);
      Phasor root(std::polar(1.0, rest * std::numbers::pi / 2));
      for (std::int64_t turn = 0; turn < 4 * k / n; ++turn) root = {-root.imag(), root.real()};
      roots_.push_back(is_inverse ? root : std::conj(root));
    }
  }

  /// Passes the lines back and forth between `x` and `spare`, and returns the one that has them.
  Abreast* operator()(Abreast* x, Abreast* spare) const {
    std::int64_t radix = 2;
    for (std::int64_t done = 1; done < std::ssize(roots_); done *= radix, std::swap(x, spare)) {
      while (std::ssize(roots_) / done % radix != 0) ++radix;
      if (radix == 2) {
        merge_pairs(x, spare, done);
      } else {
        merge(x, spare, done, radix);
      }
    }
    return x;
  }

 private:
  /// Merges transforms of length `done`, `radix` at a time. Element k of each has a block to
  /// itself.
  void merge(const Abreast* x, Abreast* y, std::int64_t done, std::int64_t radix) const {
    const std::int64_t n = std::ssize(roots_);
    const std::int64_t count = n / done / radix;
    for (std::int64_t k = 0; k < done * radix; ++k, y += count) {
      const Abreast* parts = x + k % done * radix * count;
      std::int64_t angle = 0;
      for (std::int64_t r = 1; r < radix; ++r) {
        angle += k * count - (angle + k * count >= n ? n : 0);
        const Abreast* sums = r == 1 ? parts : y;
        const Phasor root = roots_[angle];
        for (std::int64_t i = 0; i < count; ++i) y[i] = sums[i] + parts[r * count + i] * root;
      }
    }
  }

  /// The same for a radix of 2, where two results share each product.
  void merge_pairs(const Abreast* x, Abreast* y, std::int64_t done) const {
    const std::int64_t half = std::ssize(roots_) / 2, count = half / done;
    for (std::int64_t k = 0; k < done; ++k, x += count) {
      const Phasor root = roots_[k * count];
      for (std::int64_t i = 0; i < count; ++i, ++x, ++y) {
        const Abreast odd = x[count] * root;
        y[0] = x[0] + odd;
        y[half] = x[0] - odd;
      }
    }
  }

  std::vector<Phasor> roots_;
};

/// A real signal's spectrum is symmetric, and only half of it is stored.
template <class From, class To, bool kIsInverse>
std::optional<Operator> make_fourier(const Step& step, const Target& target) {
  if (step.input(0).size() == 0) return std::nullopt;
  constexpr bool kFromReal = std::is_same_v<From, float>, kToReal = std::is_same_v<To, float>;
  const std::int64_t inputs = step.input(0).shape.back(), outputs = step.output().shape.back();
  const std::int64_t n = kFromReal ? constant_integers(step, 1)[0] : outputs;
  const std::int64_t lines = step.output().size() / outputs;
  const std::int64_t groups = divide_up(lines, Abreast::kLines);
  const float divisor = kIsInverse ? static_cast<float>(n) : 1;
  const auto shares = static_cast<int>(std::min<std::int64_t>(target.threads, groups));

  Operator op;
  op.run = [=, transform = LineTransform(n, kIsInverse),
            room = op.reserve<Phasor>(2 * n * shares * Abreast::kLines)](const Buffers& buffers) {
    parallel_for_shares(
        shares, groups, 8 * n * Abreast::kLines, [&](std::int64_t group, int share) {
          Abreast* x = buffers.scratch_at<Abreast>(room) + 2 * n * share;
          const std::int64_t first = group * Abreast::kLines;
          for (int i = 0; i < Abreast::kLines; ++i) {
            const From* line = buffers.input<From>(0) + std::min(first + i, lines - 1) * inputs;
            for (std::int64_t j = 0; j < n; ++j) {
              const Phasor z = kToReal && j > n / 2 ? std::conj(line[n - j]) : Phasor(line[j]);
              x[j].real[i] = z.real();
              x[j].imag[i] = z.imag();
            }
          }
          const Abreast* y = transform(x, x + n);
          for (std::int64_t i = 0; i < std::min<std::int64_t>(Abreast::kLines, lines - first);
               ++i) {
            To* line = buffers.output<To>() + (first + i) * outputs;
            for (std::int64_t j = 0; j < outputs; ++j) {
              if constexpr (kToReal) {
                line[j] = y[j].real[i] / divisor;
              } else {
                line[j] = Phasor(y[j].real[i], y[j].imag[i]) / divisor;
              }
            }
          }
        });
  };
  return op;
}

constexpr OperatorDef kFourierOperators[] = {
    {"FFT", DType::kComplex64, make_fourier<Phasor, Phasor, false>},
    {"IFFT", DType::kComplex64, make_fourier<Phasor, Phasor, true>},
    {"IRFFT", DType::kFloat32, make_fourier<Phasor, float, true>},
    {"RFFT", DType::kComplex64, make_fourier<float, Phasor, false>},
};

}  // namespace

OperatorFamily fourier_operators() { return kFourierOperators; }

}  // namespace assay::optimized::plain
