// Our end of the protocol of docs/adapters.md. It keeps the adapter alive, and
// starts it again when it dies.

#pragma once

#include "compiler/Compiler.h"
#include "support/Json.h"
#include "support/process/Service.h"

namespace tosafuzz {

inline constexpr int kAdapterProtocol = 1;

/// What an adapter says of itself as it starts.
struct Greeting {
  std::string name;
  std::string version;
  /// It runs MLIR's passes on text. Otherwise it takes whole programs.
  bool takesPasses = false;
  /// How many jobs are worth sending at once.
  size_t batch = 1;
  /// The whole of it, for the fields that only one kind of adapter has.
  Json fields;

  /// Compiler::id.
  std::string id() const { return name + "-" + version; }
};

struct AdapterReply {
  /// The status, and for any but Done where and why.
  Compilation compilation;
  Json fields = Json::object();
};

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
