#include "tests/reports/Findings.h"

#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/mlir/reader/Reader.h"
#include "support/Files.h"

#include <gtest/gtest.h>

namespace tosafuzz::testing {

Compiler &sharedCompiler() {
  static std::unique_ptr<Compiler> compiler = makeLinkedCompiler({});
  return *compiler;
}

Case caseFromText(llvm::StringRef text, Oracle oracle, Passes passes) {
  Source source = readSources(text, "test.mlir").at(0);
  EXPECT_EQ(source.error, "");
  Case testCase{source.program, {}, oracle, std::move(passes)};
  for (const std::optional<Tensor> &input : source.inputs)
    if (input)
      testCase.inputs.push_back(*input);
  return testCase;
}

Finding claimedFinding(Case testCase, Failure failure) {
  Finding finding{nameOf(failure.kind).str() + "/claimed"};
  finding.blame.step = failure.step;
  finding.failure = std::move(failure);
  finding.ops = {"abs"};
  finding.reduced = finding.original = std::move(testCase);
  finding.compiler = sharedCompiler().id();
  return finding;
}

std::string writeIn(const ScratchDir &dir, const Finding &finding,
                    const CompilerOptions &options) {
  std::string folder;
  EXPECT_EQ(llvm::toString(writeFinding(dir.path("it's $here"), finding, {},
                                        options, &sharedCompiler())
                               .moveInto(folder)),
            "");
  return folder;
}

std::string writeScript(const ScratchDir &dir, llvm::StringRef name,
                        llvm::StringRef body) {
  EXPECT_EQ(llvm::toString(writeFile(dir.path(name), "#!/bin/sh\n" + body.str(),
                                     /*executable=*/true)),
            "");
  return dir.path(name);
}

CommandResult runRepro(llvm::StringRef folder,
                       std::vector<std::string> environment) {
  environment.insert(environment.begin(),
                     {"/usr/bin/env", "-u", "MLIR_BIN", "-u", "MLIR_OPT",
                      "LLVM_DISABLE_SYMBOLIZATION=1"});
  environment.push_back(joinPath(folder, "repro.sh"));
  return runCommand(environment);
}

} // namespace tosafuzz::testing
