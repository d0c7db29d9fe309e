#include "compiler/Compilers.h"

#include "compiler/Restricted.h"
#include "compiler/adapters/AdapterCompiler.h"
#include "compiler/adapters/Install.h"
#include "compiler/mlir/LinkedCompiler.h"
#include "compiler/opt/OptCompiler.h"
#include "compiler/run/Bundles.h"
#include "compiler/run/RunCompiler.h"
#include "support/Files.h"

namespace tosafuzz {

static constexpr CompilerInfo kExternal[] = {
    {CompilerKind::Opt, "opt", "PATH",
     "Run the passes in this mlir-opt-like program, not in the linked MLIR",
     makeOptCompiler},
    {CompilerKind::Run, "run", "CMD",
     "Compile and run whole programs with this command", makeRunCompiler},
    {CompilerKind::Adapter, "adapter", "CMD",
     "Test the tool chain behind this adapter of your own",
     makeAdapterCompiler},
    {CompilerKind::Shipped, "compiler", "NAME",
     "Test one that `tosafuzz compilers` lists (default: linked)",
     makeShippedCompiler},
};

llvm::ArrayRef<CompilerInfo> externalCompilers() { return kExternal; }

static const CompilerInfo &rowOf(const CompilerSpec &external) {
  return *std::ranges::find(kExternal, external.kind, &CompilerInfo::kind);
}

llvm::Expected<std::unique_ptr<Compiler>>
makeCompiler(const CompilerOptions &options) {
  llvm::Expected<std::unique_ptr<Compiler>> compiler =
      options.spec.isExternal() ? rowOf(options.spec).make(options)
                                : makeLinkedCompiler(options);
  if (!compiler)
    return compiler.takeError();
  std::unique_ptr<Compiler> made =
      restricted(std::move(*compiler), options.restrictions);
  Capabilities can = made->capabilities();
  return !can.showsSteps && can.batchSize > 1 ? bundling(std::move(made))
                                              : std::move(made);
}

std::string optProgramOf(const CompilerSpec &spec) {
  const ShippedCompiler *shipped =
      findShippedCompiler(spec.commandIf(CompilerKind::Shipped));
  return shipped ? optProgramOf(*shipped) : spec.commandIf(CompilerKind::Opt);
}

CompilerSpec withAbsoluteCommand(CompilerSpec spec) {
  if (llvm::StringRef(spec.command).contains('/') &&
      isExecutableFile(spec.command))
    spec.command = absolutePath(spec.command);
  return spec;
}

llvm::StringRef nameOf(CompilerKind kind) {
  for (const CompilerInfo &info : externalCompilers())
    if (info.kind == kind)
      return info.name;
  return kLinkedName;
}

std::optional<CompilerKind> parseCompilerKind(llvm::StringRef name) {
  for (const CompilerInfo &info : externalCompilers())
    if (info.name == name)
      return info.kind;
  return name == kLinkedName ? std::optional(CompilerKind::Linked)
                             : std::nullopt;
}

std::unique_ptr<Compiler> linkedBeside(const Compiler &compiler) {
  return compiler.capabilities().isExternal ? makeLinkedCompiler({}) : nullptr;
}

std::string describe(const CompilerSpec &spec) {
  if (!spec.isExternal())
    return "the linked MLIR";
  return "--" + rowOf(spec).name.str() + " " +
         withAbsoluteCommand(spec).command;
}

} // namespace tosafuzz
