#include "compiler/adapters/Install.h"

#include "support/Files.h"
#include "support/process/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <sys/file.h>

namespace tosafuzz {

namespace {

constexpr std::pair<llvm::StringLiteral, llvm::StringLiteral> kModules[] = {
#include "PythonModules.inc"
};

/// For each step, with a slow network in mind.
constexpr double kInstallSeconds = 1200;

std::string cacheFolder() {
  llvm::SmallString<128> cache;
  llvm::sys::path::cache_directory(cache);
  return absolutePath(joinPath(cache, "tosafuzz"));
}

/// It is written last, and lists the wheels.
std::string receiptOf(const ShippedCompiler &compiler) {
  return joinPath(environmentOf(compiler), "tosafuzz-wheels");
}

std::string pythonOf(const ShippedCompiler &compiler) {
  return joinPath(environmentOf(compiler), "bin/python");
}

llvm::Error runStep(const std::vector<std::string> &command) {
  ProcessResult process = runProcess(
      command, {.timeoutSeconds = kInstallSeconds, .limits = {0, true, 0}});
  if (process.succeeded())
    return llvm::Error::success();
  return llvm::createStringError(
      "'" + llvm::join(command, " ") + "' failed: " + process.ending + "\n" +
      llvm::StringRef(process.err.empty() ? process.out : process.err)
          .take_back(2000)
          .trim());
}

} // namespace

std::string environmentOf(const ShippedCompiler &compiler) {
  return joinPath(cacheFolder(), "compilers/" + compiler.id());
}

bool isInstalled(const ShippedCompiler &compiler) {
  return isExecutableFile(pythonOf(compiler)) &&
         llvm::expectedToOptional(readFile(receiptOf(compiler))) ==
             compiler.wheels;
}

llvm::Error install(const ShippedCompiler &compiler) {
  std::string folder = environmentOf(compiler);
  if (llvm::Error error = makeFolders(parentFolderOf(folder)))
    return error;
  // Two jobs that share a cache may both ask.
  Descriptor lock(
      open((folder + ".lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666));
  flock(lock.get(), LOCK_EX);
  if (isInstalled(compiler))
    return llvm::Error::success();
  if (llvm::Error error = runStep({"python3", "-m", "venv", "--clear", folder}))
    return error;
  std::vector<std::string> pip{
      pythonOf(compiler), "-m",           "pip",
      "install",          "--no-compile", "--only-binary=:all:"};
  for (llvm::StringRef wheel : llvm::split(compiler.wheels, ' '))
    pip.push_back(wheel.str());
  if (llvm::Error error = runStep(pip))
    return error;
  return writeFile(receiptOf(compiler), compiler.wheels);
}

llvm::Expected<std::string> pythonModulesFolder() {
  std::string all;
  for (auto [name, text] : kModules)
    all += text;
  std::string folder = joinPath(
      cacheFolder(), "python/" + llvm::utohexstr(llvm::xxh3_64bits(all)));
  for (auto [name, text] : kModules)
    if (std::string path = joinPath(folder, name); !pathExists(path))
      if (llvm::Error error = writeFile(path, text))
        return error;
  return folder;
}

std::string optProgramOf(const ShippedCompiler &compiler) {
  std::string environment = environmentOf(compiler);
  if (compiler.opt.empty() || !isInstalled(compiler))
    return "";
  if (!compiler.opt.ends_with(".py")) {
    auto versions =
        llvm::expectedToOptional(listFolder(joinPath(environment, "lib")));
    return versions && !versions->empty()
               ? joinPath(versions->front(),
                          "site-packages/" + compiler.opt.str())
               : "";
  }
  // A finding's script names this file, so its name must outlast our versions.
  std::string path = joinPath(environment, "bin/mlir-opt");
  auto modules = llvm::expectedToOptional(pythonModulesFolder());
  std::string script = "#!/bin/sh\nbin=$(dirname -- \"$0\")\n"
                       "exec \"$bin/python\" \"$bin/../../../python/" +
                       fileNameOf(modules.value_or("")) + "/" +
                       compiler.opt.str() + "\" \"$@\"\n";
  if (llvm::expectedToOptional(readFile(path)) != script)
    llvm::consumeError(writeFile(path, script, /*executable=*/true));
  return path;
}

llvm::Expected<std::vector<std::string>>
adapterCommandOf(const ShippedCompiler &compiler) {
  llvm::Expected<std::string> modules = pythonModulesFolder();
  if (!modules)
    return modules.takeError();
  return std::vector{pythonOf(compiler), joinPath(*modules, compiler.adapter)};
}

} // namespace tosafuzz
