// ORC and the optimizer are used through their C interface, which is all that
// this needs and compiles in a tenth of the time.

#include "compiler/mlir/jit/Jit.h"

#include "compiler/mlir/IR.h"
#include "compiler/mlir/JobState.h"
#include "compiler/mlir/jit/Buffers.h"
#include "compiler/mlir/jit/JitModule.h"
#include "support/Files.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "llvm-c/Core.h"
#include "llvm-c/LLJIT.h"
#include "llvm-c/Target.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Host.h"

#include <array>

namespace tosafuzz {

/// What mlir-runner is given: memrefCopy and the conversions of 16-bit floats,
/// and the arithmetic of fp8.
static constexpr const char *kRuntimeLibraries[] = {
    MLIR_LIBRARY_DIR "/libmlir_c_runner_utils.so." MLIR_SOVERSION,
    MLIR_LIBRARY_DIR "/libmlir_apfloat_wrappers.so." MLIR_SOVERSION};

struct Jit::Engine {
  Engine();
  ~Engine();
  LLVMTargetMachineRef machineFor(unsigned optLevel);
  llvm::Error compile(llvm::Module &module, unsigned optLevel, Buffers &buffers,
                      LLVMOrcResourceTrackerRef tracker);
  llvm::Expected<Entry *> link();

  LLVMOrcLLJITRef jit = nullptr;
  std::array<LLVMTargetMachineRef, 4> machines{};
  /// Why there is no JIT, or the last error that it reported on its own.
  std::string problem;
};

Jit::Engine::Engine() {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  if (llvm::Error error = llvm::unwrap(LLVMOrcCreateLLJIT(&jit, nullptr))) {
    problem = llvm::toString(std::move(error));
    return;
  }
  LLVMOrcExecutionSessionSetErrorReporter(
      LLVMOrcLLJITGetExecutionSession(jit),
      [](void *self, LLVMErrorRef error) {
        static_cast<Engine *>(self)->problem =
            llvm::toString(llvm::unwrap(error));
      },
      this);
  // Without one of them, only the programs that call into it cannot be linked.
  for (std::string path : kRuntimeLibraries) {
    // A program that was moved to a machine without LLVM brings its own copies.
    if (!pathExists(path))
      path = fileNameOf(path);
    LLVMOrcDefinitionGeneratorRef library = nullptr;
    if (!llvm::errorToBool(
            llvm::unwrap(LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
                &library, path.c_str(), LLVMOrcLLJITGetGlobalPrefix(jit),
                nullptr, nullptr))))
      LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(jit), library);
  }
}

Jit::Engine::~Engine() {
  if (jit)
    LLVMConsumeError(LLVMOrcDisposeLLJIT(jit));
  for (LLVMTargetMachineRef machine : machines)
    LLVMDisposeTargetMachine(machine);
}

LLVMTargetMachineRef Jit::Engine::machineFor(unsigned optLevel) {
  LLVMTargetMachineRef &machine = machines[optLevel];
  const char *triple = LLVMOrcLLJITGetTripleString(jit);
  LLVMTargetRef target = nullptr;
  if (machine || LLVMGetTargetFromTriple(triple, &target, nullptr))
    return machine;
  char *features = LLVMGetHostCPUFeatures();
  machine = LLVMCreateTargetMachine(
      target, triple, llvm::sys::getHostCPUName().str().c_str(), features,
      static_cast<LLVMCodeGenOptLevel>(optLevel), LLVMRelocPIC,
      LLVMCodeModelSmall);
  LLVMDisposeMessage(features);
  return machine;
}

llvm::Error Jit::Engine::compile(llvm::Module &module, unsigned optLevel,
                                 Buffers &buffers,
                                 LLVMOrcResourceTrackerRef tracker) {
  LLVMTargetMachineRef machine = machineFor(optLevel);
  if (optLevel != 0) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    llvm::scope_exit dispose([&] { LLVMDisposePassBuilderOptions(options); });
    LLVMPassBuilderOptionsSetLoopVectorization(options, true);
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    std::string pipeline = "default<O" + std::to_string(optLevel) + ">";
    if (llvm::Error error = llvm::unwrap(LLVMRunPasses(
            llvm::wrap(&module), pipeline.c_str(), machine, options)))
      return error;
  }
  dissolveDescriptors(module);
  redirectAllocation(module, buffers);

  char *message = nullptr;
  LLVMMemoryBufferRef object = nullptr;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, llvm::wrap(&module),
                                          LLVMObjectFile, &message, &object)) {
    llvm::scope_exit dispose([&] { LLVMDisposeMessage(message); });
    return llvm::createStringError(llvm::Twine(message));
  }
  return llvm::unwrap(LLVMOrcLLJITAddObjectFileWithRT(jit, tracker, object));
}

llvm::Expected<Entry *> Jit::Engine::link() {
  problem.clear();
  LLVMOrcExecutorAddress address = 0;
  llvm::Error error = llvm::unwrap(LLVMOrcLLJITLookup(jit, &address, kEntry));
  if (!error)
    return reinterpret_cast<Entry *>(address);
  std::string summary = llvm::toString(std::move(error));
  return llvm::createStringError(problem.empty() ? summary : problem);
}

Jit::Jit() = default;
Jit::~Jit() = default;

void Jit::prepare() {
  if (engine)
    return;
  engine = std::make_unique<Engine>();
  if (engine->jit)
    engine->machineFor(0);
}

static bool passInputs(JobState &state, llvm::ArrayRef<Tensor> inputs,
                       Buffers &buffers, std::vector<int64_t> &words) {
  if (inputs.size() != state.argumentTypes.size())
    return state.stop(Status::Unsupported,
                      "@main does not take one tensor or buffer per input");
  for (auto [input, type] : llvm::zip(inputs, state.argumentTypes)) {
    if (isFloat(input.element()) != isFloat(type.element) ||
        (type.ranked && type.shape.size() != input.shape().size()))
      return state.stop(Status::Unsupported, "@main takes " + toString(type) +
                                                 ", but the input is " +
                                                 toString(input.type()));
    buffers.pass(input, type, words);
  }
  return true;
}

static bool receiveResults(JobState &state, const int64_t *words,
                           std::vector<Tensor> &results) {
  for (const Type &type : state.resultTypes) {
    llvm::Expected<Tensor> result = Buffers::receive(type, words);
    if (!result)
      return state.stop(Status::Undefined, llvm::toString(result.takeError()));
    results.push_back(std::move(*result));
    words += Buffers::wordCount(type);
  }
  return true;
}

bool Jit::run(JobState &state) {
  state.enterStage(Stage::Jit);
  prepare();
  if (!engine->jit)
    return state.stop(Status::ToolError,
                      "cannot start the JIT: " + engine->problem);

  Buffers buffers;
  std::vector<int64_t> arguments;
  if (!passInputs(state, state.job.inputs, buffers, arguments))
    return false;
  std::vector<int64_t> results;
  for (const Type &type : state.resultTypes)
    results.resize(results.size() + Buffers::wordCount(type));

  llvm::LLVMContext context;
  context.setDiscardValueNames(true);
  FirstError refusal(state.context);
  std::unique_ptr<llvm::Module> module = mlir::translateModuleToLLVMIR(
      *state.module, context, "program", /*disableVerification=*/true);
  if (!module)
    return state.stop(Status::Unsupported, refusal.message, refusal.op());
  module->setDataLayout(LLVMOrcLLJITGetDataLayoutStr(engine->jit));
  module->setTargetTriple(
      llvm::Triple(LLVMOrcLLJITGetTripleString(engine->jit)));
  llvm::Function *main = module->getFunction("main");
  if (!main || main->isDeclaration() ||
      !addEntry(*main, arguments.size(), results.size()))
    return state.stop(Status::Unsupported,
                      "there is no @main that takes and returns memrefs");

  LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(
      LLVMOrcLLJITGetMainJITDylib(engine->jit));
  llvm::scope_exit removeCode([&] {
    LLVMConsumeError(LLVMOrcResourceTrackerRemove(tracker));
    LLVMOrcReleaseResourceTracker(tracker);
  });
  if (llvm::Error error = engine->compile(
          *module, std::min(state.job.optLevel, 3U), buffers, tracker))
    return state.stop(Status::Unsupported, llvm::toString(std::move(error)));
  llvm::Expected<Entry *> entry = engine->link();
  if (!entry)
    return state.stop(Status::Unsupported, llvm::toString(entry.takeError()));

  state.enterStage(Stage::Run);
  auto call = [&](std::vector<Tensor> &received) {
    (*entry)(arguments.data(), results.data());
    if (buffers.wereOverrun())
      return state.stop(Status::Undefined, "a write is outside its buffer");
    return receiveResults(state, results.data(), received);
  };
  std::vector<Tensor> first;
  if (!call(first))
    return false;
  for (const std::vector<Tensor> &inputs : state.job.moreInputs) {
    arguments.clear();
    if (!passInputs(state, inputs, buffers, arguments) ||
        !call(state.result.moreResults.emplace_back()))
      return false;
  }
  state.result.results = std::move(first);
  return true;
}

} // namespace tosafuzz
