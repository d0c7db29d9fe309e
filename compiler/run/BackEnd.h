// A compiler that shows no steps. It gets a folder with a program and its
// inputs, and adds the results. docs/back-ends.md describes the folder.

#pragma once

#include "compiler/Compiler.h"
#include "support/TemporaryFolder.h"

#include <map>

#include "llvm/Support/Error.h"

namespace tosafuzz {

/// The files of a job's folder, by their paths in it.
std::map<std::string, std::string> filesOf(const Job &job);

/// Reads `result-0.npy` and so on. The error names the file.
llvm::Expected<std::vector<Tensor>> readResults(llvm::StringRef folder,
                                                const Program &program);

/// What every back end can do.
Capabilities backEndCapabilities();

class BackEnd : public Compiler {
public:
  Compilation run(const Job &job) final;
  Capabilities capabilities() const override { return own; }

  /// Wrong values are for the oracles to find. This only asks that it keeps to
  /// the protocol on one of two trivial programs. `what` names it in the error.
  llvm::Error probe(const llvm::Twine &what);

protected:
  /// `who` names it in a reason: "--run".
  BackEnd(std::string who, const CompilerOptions &options);

  /// Status::Done if the results are there. A clean refusal of the program is
  /// Status::PassFailed or Status::Refused.
  /// With Job::trace, Compilation::texts may get the tool chain's own commands
  /// for the folder, as one shell script.
  virtual Compilation runIn(const std::string &folder, const Job &job,
                            double seconds) = 0;

  Capabilities own = backEndCapabilities();

private:
  llvm::Expected<Compilation> runInNewFolder(const Job &job);

  std::string who;
  double timeoutSeconds;
  /// Of the jobs that succeeded: how many, and their CPU time.
  size_t successes = 0;
  double secondsOfSuccesses = 0;
  bool hasUsersTarget;
  /// Holds the folder of the job that is running. It is kept between jobs,
  /// since making one costs a fork.
  std::optional<TemporaryFolder> jobs;
  uint64_t jobCount = 0;
};

} // namespace tosafuzz
