"""The suites. Every module here is imported, and registers its own with `@suite`.

TensorFlow is no oracle for these, so no suite has them:

- A 3-D pool or convolution with SAME padding that leaves two or more pixels of an axis unread. Its
  own kernels skip pixels at the start; oneDNN, its 2-D kernels and the reference do not.
- Round of integers. Its kernel returns zeros, against the op's definition. A unit test holds the
  reference to the definition.
- LRN over more than 384 channels, with a beta of 0.5 or 1. Its sliding sum drifts beyond the
  allowance of the formula.
- Dequantize, in mode SCALED, of a qint32 that rounds up to 2^31. It overflows, and changes sign.
- ListDiff of 0 and -0 in float16. Its hash table tells them apart, though not in float32.
- A VALID window that is just larger than its image. Its shape rule refuses what its kernel answers
  with an empty tensor, as the reference does.
"""
