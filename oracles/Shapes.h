// Does shape inference agree with the true shapes?

#pragma once

#include "oracles/Verdict.h"

namespace tosafuzz {

Job shapesJob(const Case &testCase);
Outcome judgeShapes(Compiler &compiler, const Case &testCase);

} // namespace tosafuzz
