// A model of real size: MobileNetV2's layers with random weights, written as
// the TFLite converter writes them. One image takes 300 million multiply-adds.

#pragma once

#include "corpus/Case.h"

namespace tosafuzz {

struct Model {
  Program program;
  std::vector<Tensor> inputs;
  int64_t multiplyAdds = 0;
};

/// `element` is I8 or F32. With `buried`, that program sits between the middle
/// layers, and its arguments and results follow the model's own.
Model buildMobileNet(Element element, int64_t images, uint64_t seed,
                     const Case *buried = nullptr);

} // namespace tosafuzz
