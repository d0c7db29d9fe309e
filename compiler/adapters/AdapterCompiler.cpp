#include "compiler/adapters/AdapterCompiler.h"

#include "compiler/adapters/Install.h"
#include "compiler/adapters/PassAdapter.h"
#include "compiler/adapters/ProgramAdapter.h"
#include "compiler/opt/OptCompiler.h"
#include "compiler/run/RunCompiler.h"

namespace tosafuzz {

static llvm::Expected<std::unique_ptr<Compiler>>
compilerBehind(std::vector<std::string> command,
               const CompilerOptions &options) {
  std::unique_ptr<Adapter> adapter;
  if (llvm::Error error =
          Adapter::start(std::move(command), options).moveInto(adapter))
    return error;
  if (!adapter->greeting().takesPasses)
    return backEndOf(std::move(adapter), options);
  std::unique_ptr<PassProgram> program;
  if (llvm::Error error =
          passProgramOf(std::move(adapter), options.timeoutSeconds)
              .moveInto(program))
    return error;
  return compilerAround(std::move(program), options);
}

llvm::Expected<std::unique_ptr<Compiler>>
makeAdapterCompiler(const CompilerOptions &options) {
  std::vector<std::string> words = runCommandWords(options.spec.command);
  if (words.empty())
    return llvm::createStringError("the --adapter command is empty");
  return compilerBehind(std::move(words), options);
}

llvm::Expected<std::unique_ptr<Compiler>>
makeShippedCompiler(const CompilerOptions &options) {
  const std::string &name = options.spec.command;
  const ShippedCompiler *shipped = findShippedCompiler(name);
  if (!shipped)
    return llvm::createStringError("there is no compiler '" + name +
                                   "'; `tosafuzz compilers` lists them");
  if (!isInstalled(*shipped))
    return llvm::createStringError(
        name + " is not installed; get it with `tosafuzz compilers install " +
        name + "`");
  CompilerOptions named = options;
  if (named.spec.id.empty())
    named.spec.id = shipped->id();
  if (shipped->adapter.empty()) {
    named.spec.kind = CompilerKind::Opt;
    named.spec.command = optProgramOf(*shipped);
    return makeOptCompiler(named);
  }
  llvm::Expected<std::vector<std::string>> command = adapterCommandOf(*shipped);
  if (!command)
    return command.takeError();
  return compilerBehind(std::move(*command), named);
}

} // namespace tosafuzz
