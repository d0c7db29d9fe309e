// NumPy's .npy files, in which tensors travel to and from other tools.
//
// A type that NumPy lacks is written as the next wider one, which holds each of
// its values exactly: i4 as int8, i48 and index as int64, and bf16 and the fp8
// types as float32.

#pragma once

#include "tosa/ir/Tensor.h"

#include "llvm/Support/Error.h"

namespace tosafuzz {

/// Reads versions 1 to 3, in either byte order and in C or Fortran order. A
/// tensor past the evaluator's limit on elements is refused by its header.
///
/// With `as` the result has that element type, and each value must be exactly a
/// value of it: nothing is rounded or wrapped. bf16 and the fp8 types may also
/// come as bit patterns, in an unsigned or void type of their width, which is
/// how the ml_dtypes package saves them.
llvm::Expected<Tensor> parseNpy(llvm::StringRef bytes,
                                std::optional<Element> as = std::nullopt);

/// Version 1, little-endian and in C order.
std::string toNpy(const Tensor &tensor);

} // namespace tosafuzz
