#pragma once

#include <list>
#include <string>
#include <vector>

#include "optimized_kernels/program/step.h"

namespace assay::optimized {

/// New steps that take the place of one. Steps that only the old one needed go with it.
struct Patch {
  explicit Patch(const Step& replaced) : name(replaced.name), dtype(replaced.output().dtype) {}

  /// Adds an op and returns its first output. An op of constants is folded instead.
  EdgePtr add(std::string op, std::vector<EdgePtr> inputs, Attributes attributes = {});
  /// Adds a changed copy of an existing step, whose outputs keep their dtypes and shapes.
  EdgePtr add(Step step);

  /// Adds an op that only this runtime has, and so must have an operator that takes it. Its output
  /// has the dtype of the replaced step's.
  EdgePtr add_own(std::string op, std::vector<EdgePtr> inputs, Shape shape,
                  Attributes attributes = {});

  /// Adds a Reshape, unless `x` has the shape already.
  EdgePtr reshape(const EdgePtr& x, const Shape& shape);

  EdgePtr transpose(const EdgePtr& x, const Shape& order);
  EdgePtr slice(const EdgePtr& x, const Index& begin, const Shape& size);
  /// Adds zeros at both ends of each axis.
  EdgePtr pad(const EdgePtr& x, const Shape& before, const Shape& after);

  EdgePtr constant(Tensor value) const;
  EdgePtr scalar(float value) const { return constant(Tensor::scalar(value)); }
  /// A constant int32 vector.
  EdgePtr integers(const Shape& values) const;

  /// Sets what stands for the old step's outputs. Unused ones at the end may be left out.
  Patch&& returning(std::vector<EdgePtr> edges);
  /// Ends the patch with `producer`, a changed copy of a step that now does `replaced` as well.
  Patch&& absorbing(const Step& replaced, Step producer);

  std::string name;
  DType dtype;
  std::list<Step> steps;
  std::vector<EdgePtr> results;
};

/// An op whose Parts are `first`, or its own parts, and `second`, which reads it as input 0. It has
/// their other inputs.
Step run_together(std::string op, const Step& first, const Step& second);

}  // namespace assay::optimized
