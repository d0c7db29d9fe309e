#include "compiler/Step.h"

namespace tosafuzz {

static constexpr std::pair<Stage, llvm::StringLiteral> kStageNames[] = {
    {Stage::None, ""},
    {Stage::Verify, "verify"},
    {Stage::Import, "import"},
    {Stage::Interpret, "interpret"},
    {Stage::Jit, "jit"},
    {Stage::Run, "run"},
    {Stage::RoundTrip, "round-trip"},
    {Stage::Infer, "infer"},
    {Stage::Codegen, "codegen"}};

std::string nameOf(const Step &step) {
  for (auto [stage, name] : kStageNames)
    if (stage == step.stage)
      return name.str();
  return step.pass;
}

Step parseStep(llvm::StringRef name) {
  for (auto [stage, stageName] : kStageNames)
    if (stageName == name)
      return stage;
  return Step::ofPass(name);
}

} // namespace tosafuzz
