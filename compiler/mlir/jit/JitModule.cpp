#include "compiler/mlir/jit/JitModule.h"

#include "compiler/mlir/jit/Buffers.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace tosafuzz {

bool addEntry(llvm::Function &main, size_t argumentWords, size_t resultWords) {
  llvm::Module &module = *main.getParent();
  llvm::Type *returned = main.getReturnType();
  size_t returnedBytes =
      returned->isVoidTy()
          ? 0
          : module.getDataLayout().getTypeAllocSize(returned).getFixedValue();
  auto isWord = [](llvm::Type *type) {
    return type->isPointerTy() || type->isIntegerTy(64);
  };
  if (main.arg_size() != argumentWords ||
      returnedBytes != resultWords * sizeof(int64_t) ||
      !llvm::all_of(main.getFunctionType()->params(), isWord))
    return false;

  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type *pointer = builder.getPtrTy();
  auto *entry = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false),
      llvm::Function::ExternalLinkage, kEntry, module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", entry));
  llvm::SmallVector<llvm::Value *> arguments;
  for (llvm::Argument &argument : main.args())
    arguments.push_back(builder.CreateLoad(
        argument.getType(),
        builder.CreateConstGEP1_64(builder.getInt64Ty(), entry->getArg(0),
                                   argument.getArgNo())));
  llvm::CallInst *results = builder.CreateCall(&main, arguments);
  if (resultWords != 0)
    builder.CreateStore(results, entry->getArg(1));
  builder.CreateRetVoid();

  // LLVM gives a function named main a meaning of its own.
  main.setName("tosafuzz_main");
  llvm::InlineFunctionInfo unused;
  if (llvm::InlineFunction(*results, unused).isSuccess() && main.use_empty())
    main.eraseFromParent();
  return true;
}

// The C library's allocator, with the Buffers as a further argument.
static void *runMalloc(size_t size, Buffers *buffers) {
  return buffers->allocate(size);
}
static void *runAlignedAlloc(size_t alignment, size_t size, Buffers *buffers) {
  return reinterpret_cast<void *>(llvm::alignTo(
      reinterpret_cast<uintptr_t>(buffers->allocate(size + alignment)),
      alignment));
}
static void *runCalloc(size_t count, size_t size, Buffers *buffers) {
  return std::memset(buffers->allocate(count * size), 0, count * size);
}
static void runFree(void * /*pointer*/, Buffers * /*buffers*/) {}

void redirectAllocation(llvm::Module &module, Buffers &buffers) {
  llvm::IRBuilder<> builder(module.getContext());
  auto redirect = [&](llvm::StringRef name, auto *replacement) {
    llvm::Function *function = module.getFunction(name);
    if (!function)
      return;
    auto addressOf = [&](auto *pointer) {
      return builder.CreateIntToPtr(
          builder.getInt64(reinterpret_cast<uintptr_t>(pointer)),
          builder.getPtrTy());
    };
    llvm::SmallVector<llvm::Type *> types(
        function->getFunctionType()->params());
    types.push_back(builder.getPtrTy());
    auto *type =
        llvm::FunctionType::get(function->getReturnType(), types, false);
    for (llvm::User *user : llvm::make_early_inc_range(function->users())) {
      auto *call = llvm::dyn_cast<llvm::CallInst>(user);
      if (!call)
        continue;
      builder.SetInsertPoint(call);
      llvm::SmallVector<llvm::Value *> arguments(call->args());
      arguments.push_back(addressOf(&buffers));
      call->replaceAllUsesWith(
          builder.CreateCall(type, addressOf(replacement), arguments));
      call->eraseFromParent();
    }
  };
  redirect("malloc", runMalloc);
  redirect("aligned_alloc", runAlignedAlloc);
  redirect("calloc", runCalloc);
  redirect("free", runFree);
}

/// Stores the part of a value at `path`, one scalar at a time.
static void storeFields(llvm::StoreInst &store,
                        llvm::SmallVectorImpl<unsigned> &path) {
  llvm::Value *whole = store.getValueOperand();
  llvm::Type *type =
      llvm::ExtractValueInst::getIndexedType(whole->getType(), path);
  if (type->isAggregateType()) {
    uint64_t count = type->isArrayTy() ? type->getArrayNumElements()
                                       : type->getStructNumElements();
    for (path.push_back(0); path.back() < count; ++path.back())
      storeFields(store, path);
    path.pop_back();
    return;
  }
  llvm::IRBuilder<> builder(&store);
  llvm::SmallVector<llvm::Value *> indices{builder.getInt32(0)};
  for (unsigned index : path)
    indices.push_back(builder.getInt32(index));
  llvm::Value *field = llvm::FindInsertedValue(whole, path);
  builder.CreateAlignedStore(
      field ? field : builder.CreateExtractValue(whole, path),
      builder.CreateGEP(whole->getType(), store.getPointerOperand(), indices),
      llvm::Align());
}

static void dissolve(llvm::Instruction &instruction) {
  if (auto *read = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    if (llvm::Value *field = llvm::FindInsertedValue(
            read->getAggregateOperand(), read->getIndices())) {
      read->replaceAllUsesWith(field);
      read->eraseFromParent();
    }
  } else if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
             store &&
             llvm::isa<llvm::InsertValueInst>(store->getValueOperand())) {
    llvm::SmallVector<unsigned> path;
    storeFields(*store, path);
    store->eraseFromParent();
  }
}

void dissolveDescriptors(llvm::Module &module) {
  llvm::SmallVector<llvm::Instruction *> built;
  for (llvm::Function &function : module)
    for (llvm::Instruction &each :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      if (llvm::isa<llvm::InsertValueInst>(each))
        built.push_back(&each);
      dissolve(each);
    }
  for (llvm::Instruction *each : llvm::reverse(built))
    if (each->use_empty())
      each->eraseFromParent();
}

} // namespace tosafuzz
