// Our end of the protocol of docs/adapters.md. It keeps the adapter alive, and
// starts it again when it dies.

#pragma once

#include "compiler/adapters/Protocol.h"
#include "support/process/Service.h"

namespace tosafuzz {

class Adapter {
public:
  /// Fails, naming the cause, unless the program greets as the protocol says.
  static llvm::Expected<std::unique_ptr<Adapter>>
  start(std::vector<std::string> command, const CompilerOptions &options);

  const Greeting &greeting() const { return greeted; }

  /// A crash or a hang is reported only if the job causes it in a fresh
  /// process.
  AdapterReply ask(Json job, double seconds, bool fresh);
  /// Gives nothing for a job that has to be asked alone.
  std::vector<std::optional<AdapterReply>> askTogether(std::vector<Json> jobs,
                                                       double seconds);

private:
  llvm::Error launch();
  llvm::Error send(std::vector<Json> jobs, double seconds, bool fresh);
  AdapterReply receive(double seconds);
  AdapterReply breach(const llvm::Twine &what);

  std::vector<std::string> command;
  ProcessOptions processOptions;
  Greeting greeted;
  std::unique_ptr<Service> service;
  /// Whether the process that is to take the next job has had none.
  bool isFresh = true;
};

} // namespace tosafuzz
