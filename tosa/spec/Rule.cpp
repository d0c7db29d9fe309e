#include "tosa/spec/Rules.h"

#include <vector>

namespace tosafuzz {

llvm::ArrayRef<const Rule *> allRules() {
  static const std::vector<const Rule *> kAll = [] {
    std::vector<const Rule *> all;
    for (const Rule &rule : kRules)
      all.push_back(&rule);
    return all;
  }();
  return kAll;
}

const Rule *findRule(llvm::StringRef name) {
  for (const Rule &rule : kRules)
    if (rule.name == name)
      return &rule;
  return nullptr;
}

std::string toString(const Violation &violation) {
  std::string text = violation.op ? nameOf(*violation.op).str() : "the program";
  if (violation.rule)
    text += (violation.certain ? " breaks " : " may break ") +
            violation.rule->name.str() + ": " + violation.rule->complaint.str();
  return violation.detail.empty() ? text : text + " (" + violation.detail + ")";
}

} // namespace tosafuzz
