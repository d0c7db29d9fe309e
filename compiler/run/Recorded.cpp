#include "compiler/run/Recorded.h"

#include "compiler/diagnostics/Messages.h"
#include "compiler/run/BackEnd.h"
#include "support/Files.h"

namespace tosafuzz {

RecordedCompiler::RecordedCompiler(const std::string &folder, Program given,
                                   std::vector<Tensor> inputs, bool isClaimed)
    : program(std::move(given)), inputs(std::move(inputs)) {
  answer.pass = 0;
  answer.step = Stage::Run;
  for (auto [name, status] :
       {std::pair(kCrashedFile, Status::Crashed),
        {kRefusedFile, isClaimed ? Status::Refused : Status::Unsupported}})
    if (auto said =
            llvm::expectedToOptional(readFile(joinPath(folder, name)))) {
      ProcessResult process{.ending = name.str(), .err = std::move(*said)};
      answer.status = status;
      answer.message = summaryOf(process);
      answer.output = outputOf(process);
      return;
    }
  if (llvm::Error error =
          readResults(folder, program).moveInto(answer.results)) {
    answer.status = Status::ToolError;
    answer.message = llvm::toString(std::move(error));
  }
}

Compilation RecordedCompiler::run(const Job &job) {
  if (job.program == program && job.inputs == inputs)
    return answer;
  return {.status = Status::Unsupported,
          .message = "the device did not run this"};
}

Capabilities RecordedCompiler::capabilities() const {
  return backEndCapabilities();
}

} // namespace tosafuzz
