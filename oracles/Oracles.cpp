#include "oracles/Oracles.h"

#include "oracles/Shapes.h"
#include "oracles/ValueOracles.h"
#include "oracles/Verifier.h"

namespace tosafuzz {

Outcome judgeCase(Compiler &compiler, const Case &testCase) {
  if (comparesValues(testCase.oracle))
    return judgeValues(compiler, testCase, valuesJob(testCase));
  return testCase.oracle == Oracle::Shapes ? judgeShapes(compiler, testCase)
                                           : judgeVerifier(compiler, testCase);
}

Job firstJob(const Case &testCase) {
  if (comparesValues(testCase.oracle))
    return valuesJob(testCase);
  return testCase.oracle == Oracle::Shapes ? shapesJob(testCase)
                                           : verifierJob(testCase);
}

} // namespace tosafuzz
