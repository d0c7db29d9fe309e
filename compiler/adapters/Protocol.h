// Reads the lines that an adapter writes. docs/adapters.md has the protocol.

#pragma once

#include "compiler/Compiler.h"
#include "support/Json.h"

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

llvm::Expected<Greeting> parseGreeting(llvm::StringRef line);

/// `errors` is what the adapter wrote to standard error during the job.
llvm::Expected<AdapterReply> parseReply(llvm::StringRef line,
                                        const std::string &errors);

} // namespace tosafuzz
