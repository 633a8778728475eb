#pragma once

#include <cmath>

namespace assay::reference {

/// How a search for an extreme treats NaN. Where TensorFlow leaves that open, its kernels differ
/// among themselves, and the perturbed runs take turns: see Arithmetic::nan_order().
enum class NanOrder {
  kLaterWins,    ///< As x86's max instruction does with the leader first.
  kEarlierWins,  ///< And with the leader second.
  kNanLoses,
  kNanWins,
};

/// Whether `candidate` takes the lead, if `Beats` orders numbers.
template <class Beats, class T>
bool takes_lead(T candidate, T leader, NanOrder order) {
  if (!std::isnan(candidate) && !std::isnan(leader)) return Beats()(candidate, leader);
  switch (order) {
    case NanOrder::kNanLoses:
      return !std::isnan(candidate);
    case NanOrder::kNanWins:
      return !std::isnan(leader);
    default:
      return order == NanOrder::kLaterWins;
  }
}

/// The function that folds elements into their extreme.
template <class Beats>
auto extreme_by(NanOrder order) {
  return [order]<class T>(T leader, T candidate) {
    return takes_lead<Beats>(candidate, leader, order) ? candidate : leader;
  };
}

}  // namespace assay::reference
