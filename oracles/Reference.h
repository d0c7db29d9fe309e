// What the specification says of a case, and the comparison of results with it.
// The three oracles that compare values share this.

#pragma once

#include "oracles/Verdict.h"
#include "tosa/spec/Legality.h"

namespace tosafuzz {

struct Reference {
  const Case &testCase;
  Legality legality;
  /// Cheap to copy, so cases that differ only in their passes can share it.
  Evaluation evaluation;

  bool isConforming() const {
    return legality.conformance == Conformance::Conforming;
  }
};

/// Nothing, with the verdict set, if the case is illegal or unpredictable.
std::optional<Reference> consultReference(const Case &testCase,
                                          Outcome &outcome);

/// The verdict for a program whose evaluation stopped.
Verdict verdictFor(const Stop &stop);

/// Sets the verdict from the results that the compiled program gave.
void compareResults(const Reference &reference, std::vector<Tensor> results,
                    Outcome &outcome);

} // namespace tosafuzz
