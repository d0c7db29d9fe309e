// The passes of a case. A lowering is always complete for its program and in a
// legal order, so that leftover TOSA is the compiler's fault.

#pragma once

#include "generators/Policy.h"

namespace tosafuzz {

/// Sets the passes, and LLVM's level, for the case's oracle and program.
void drawPipeline(Case &testCase, const GeneratorOptions &options,
                  Random &random);

/// A fixed set of pipelines for `check` that covers each pass that an oracle
/// tests on this program.
std::vector<Passes>
standardPipelines(Oracle oracle, const Program &program,
                  const PassSet &available = PassSet::linked());

/// Sets every TOSA-to-TOSA pass that has something to work on.
void useAllRewrites(Case &testCase, const PassSet &available);

/// Whether the passes that only some operators need for their lowering are
/// there.
bool canLower(Op op, const PassSet &available);

/// Changes a pass, an option or the order.
void mutatePipeline(Case &testCase, const GeneratorOptions &options,
                    Random &random);

/// Draws a new pipeline unless the case's still suits its program.
void refitPipeline(Case &testCase, const GeneratorOptions &options,
                   Random &random);

} // namespace tosafuzz
